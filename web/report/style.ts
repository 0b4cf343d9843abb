export const pageStyle = `
:root {
  color-scheme: light dark;
  --paper: light-dark(#fff, #15181d); --raised: light-dark(#f5f6f8, #1e232a); --line: light-dark(#dde1e6, #363d47);
  --ink: light-dark(#1b2129, #e6e9ed); --muted: light-dark(#5b6572, #9ba5b2); --accent: light-dark(#2f63c9, #7ba6f5);
  --good: light-dark(#187a45, #58c78a); --bad: light-dark(#bf3030, #f58585); --warn: light-dark(#946000, #e5b04c);
}
* { box-sizing: border-box }
body {
  max-width: 960px; margin: 0 auto; padding: 32px 18px 64px; background: var(--paper); color: var(--ink);
  font: 16px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: anywhere;
}
h1 { margin: 0 0 6px; font-size: 30px; line-height: 1.2 }
h2 { margin: 0 0 12px; font-size: 22px; line-height: 1.25 }
h3 { margin: 0; font-size: 16px }
p { margin: 10px 0; max-width: 76ch }
section { margin-top: 36px; padding-top: 24px; border-top: 1px solid var(--line) }
nav { margin-top: 18px; padding: 6px 16px; border-radius: 8px; background: var(--raised) }
nav p { display: flex; flex-wrap: wrap; max-width: none }
nav a { width: 270px }
a { color: var(--accent) }
small, .note { color: var(--muted); font-size: 13px }
code { color: var(--muted); font: 11px ui-monospace, monospace; white-space: nowrap }
p code { color: inherit; font-size: .9em; white-space: normal }
.finding { font-weight: 600 }
.prose { white-space: pre-line }
.warning, .placeholder { max-width: none; padding: 10px 14px; border: 1px dashed var(--warn); border-radius: 8px; color: var(--warn) }
.placeholder { font-size: 14px }
.warning { border-style: solid; font-weight: 600 }
.tiles, .trends { display: grid; gap: 12px; margin: 18px 0; grid-template-columns: repeat(auto-fit, minmax(250px, 1fr)) }
.trends { gap: 12px 36px; margin-bottom: 0 }
.trends figure { margin: 0 }
.tile { padding: 12px 14px; border-radius: 8px; background: var(--raised); font-size: 14px }
.tile b { display: block; font-size: 24px; line-height: 1.35 }
.tile small { display: flex; justify-content: space-between; align-items: center; gap: 8px; min-height: 20px }
.card { margin: 12px 0; padding: 12px 16px; border: 1px solid var(--line); border-radius: 8px; break-inside: avoid }
.card header { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline; gap: 4px 16px }
.card figure { margin: 8px 0 }
.card p { margin: 6px 0 }
.card ul { margin: 6px 0 0; padding: 0; list-style: none; color: var(--muted); font-size: 14px }
.badge { padding: 1px 10px; border: 1px solid; border-radius: 12px; color: var(--muted); font-size: 13px; font-weight: 600 }
.badge.good { color: var(--good) } .badge.bad { color: var(--bad) } .badge.warn { color: var(--warn) }
table { width: 100%; border-collapse: collapse; table-layout: fixed; font-size: 14px }
th, td { padding: 6px 10px 6px 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top }
td small { display: block; font-size: 12px }
@media print {
  .tile, figure, .bar, tr, .warning, .placeholder { break-inside: avoid }
  h2, h3, figcaption { break-after: avoid }
}
`;
