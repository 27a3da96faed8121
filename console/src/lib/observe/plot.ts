import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { type Measure, type Overview, stepName } from './figures.ts';

const HEIGHT = 150;
const FONT = '11px "Inter Variable", system-ui, sans-serif';
const HAS_12_HOURS = new Intl.DateTimeFormat(undefined, { hour: 'numeric' }).resolvedOptions()
  .hour12;
const WHOLE_STEPS = Array.from({ length: 39 }, (_, index) => {
  return ([1, 2, 5][index % 3] ?? 1) * 10 ** Math.floor(index / 3);
});

export interface PlotEvents {
  onPoint: (index: number | undefined) => void;
  onRange: (since: Date, until: Date) => void;
}

/** Draws a measure into `box`, and keeps it as wide. @returns the function that removes it */
export function plot(
  box: HTMLElement,
  measure: Measure,
  { points, step_s: step, since, until }: Overview,
  { onPoint, onRange }: PlotEvents,
): () => void {
  const isAmount = measure.kind === 'amount';
  const line = { stroke: colorOf(box, '--line'), width: 1 };
  const axis = { stroke: colorOf(box, '--muted'), font: FONT, ticks: { show: false } };
  const times = points.map(({ at }) => Date.parse(at) + step * 500);
  const isDaily = step >= 86_400;
  const spansDays = points.length * step > 2 * 86_400;

  const options: uPlot.Options = {
    width: box.clientWidth,
    height: HEIGHT,
    ms: 1,
    padding: [14, 14, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: true, y: false, setScale: false, dist: 8 } },
    ...(isDaily && { tzDate: (ms) => uPlot.tzDate(new Date(ms), 'Etc/UTC') }),
    scales: {
      x: { range: [Date.parse(since), Date.parse(until)] },
      y: { range: (_, _least, most) => [0, most > 0 ? most * 1.1 : 1] },
    },
    axes: [
      {
        ...axis,
        size: 26,
        gap: 12,
        space: 60,
        grid: { show: false },
        values: (_, ticks) => ticks.map((ms) => tickName(ms, step, spansDays)),
      },
      {
        ...axis,
        grid: line,
        space: 32,
        gap: 8,
        size: (_, labels) => 16 + 6.5 * Math.max(4, ...(labels ?? []).map(({ length }) => length)),
        ...(isAmount && { incrs: WHOLE_STEPS }),
        values: (_, ticks) => ticks.map((tick) => (tick === 0 ? '0' : measure.format(tick))),
      },
    ],
    series: [
      {},
      ...measure.series.map(({ tone }, index): uPlot.Series => {
        const color = colorOf(box, tone === 'neutral' ? '--muted' : `--${tone}`);
        const paths = uPlot.paths.bars?.({ size: [0.8, 24, 1] });
        return isAmount
          ? { fill: color, width: 0, paths, points: { show: false } }
          : {
              stroke: color,
              width: 1.5,
              dash: index > 0 ? [4, 3] : undefined,
              // A step with no neighbour has no line.
              points: { show: true, size: 3.5, fill: color },
            };
      }),
    ],
    hooks: {
      setCursor: [({ cursor }) => onPoint(cursor.idx ?? undefined)],
      setSelect: [
        (chart) => {
          const { left, width } = chart.select;
          const timeAt = (x: number) => new Date(chart.posToVal(x, 'x'));
          if (width > 0) onRange(timeAt(left), timeAt(left + width));
        },
      ],
    },
  };
  const chart = new uPlot(options, [times, ...measure.series.map(({ of }) => points.map(of))], box);
  const sizes = new ResizeObserver(() => chart.setSize({ width: box.clientWidth, height: HEIGHT }));
  sizes.observe(box);
  return () => {
    sizes.disconnect();
    chart.destroy();
  };
}

function tickName(ms: number, step: number, spansDays: boolean): string {
  const at = new Date(ms);
  if (step >= 86_400) return stepName(at.toISOString(), step);
  if (spansDays && at.getHours() === 0)
    return at.toLocaleDateString(undefined, { month: 'short', day: 'numeric' });
  // "4 PM" is as clear as "4:00 PM", but "16" alone is no time.
  const needsMinutes = !HAS_12_HOURS || at.getMinutes() > 0;
  return at.toLocaleTimeString(
    undefined,
    needsMinutes ? { timeStyle: 'short' } : { hour: 'numeric' },
  );
}

/** A canvas knows neither variables nor `light-dark()`, so an element resolves them. */
function colorOf(box: HTMLElement, token: string): string {
  box.style.color = `var(${token})`;
  return getComputedStyle(box).color;
}
