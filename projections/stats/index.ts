export { bootstrap } from './bootstrap.ts';
export { betaPosterior, type Interval, normalInterval, quantile, wilson } from './intervals.ts';
export { requiredSampleSize, requiredSecondSample } from './power.ts';
export { benjaminiHochberg, fisherExact } from './significance.ts';
