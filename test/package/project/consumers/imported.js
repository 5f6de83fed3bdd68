import * as isobit from 'isobit';
import report from './report.cjs';

report(isobit);
