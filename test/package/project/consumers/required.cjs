require('./report.cjs')(require('isobit'));
