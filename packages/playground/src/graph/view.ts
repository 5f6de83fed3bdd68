import { inputView } from '../ui/input-view.ts';
import { graphFields } from './fields.ts';
import { Player } from './player.ts';

export default function graphView(): HTMLElement {
  return inputView({
    title: 'Graph layout',
    lead: 'Drop an edge list, or a CSV, Matrix Market, GEXF, GraphML, GML or JSON file. Switch back end as it runs: the first run carries on unseen, and every step is compared with it.',
    takes: 'file',
    fieldsFor: graphFields,
    async present(attempt) {
      const session = await attempt.tasks.openGraph(attempt.request, attempt.progress);
      return new Player(attempt, session, await session.describe()).play();
    },
  });
}
