// Panning and zooming by pointer and keyboard. A plain wheel is left to scroll the page.

import { fit, zoomBy, type Canvas } from "./viewer";

export const zoomStep = 1.25;
const panStep = 60;

const keys: Record<string, (canvas: Canvas) => void> = {
  ArrowLeft: (canvas) => canvas.scroll({ dx: panStep, dy: 0 }),
  ArrowRight: (canvas) => canvas.scroll({ dx: -panStep, dy: 0 }),
  ArrowUp: (canvas) => canvas.scroll({ dx: 0, dy: panStep }),
  ArrowDown: (canvas) => canvas.scroll({ dx: 0, dy: -panStep }),
  "+": (canvas) => zoomBy(canvas, zoomStep),
  "=": (canvas) => zoomBy(canvas, zoomStep),
  "-": (canvas) => zoomBy(canvas, 1 / zoomStep),
  "0": fit,
};

export function navigate(frame: HTMLElement, canvas: Canvas, signal: AbortSignal): void {
  const on = <Type extends keyof HTMLElementEventMap>(
    type: Type,
    listener: (event: HTMLElementEventMap[Type]) => void,
  ) => frame.addEventListener(type, listener, { signal, capture: true, passive: false });

  let last: PointerEvent | undefined;
  let travelled = 0;
  on("pointerdown", (event) => {
    last = event;
    travelled = 0;
  });
  on("pointermove", (event) => {
    if (event.buttons !== 1) last = undefined;
    if (!last) return;
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
    last = event;
    travelled += Math.hypot(dx, dy);
    canvas.scroll({ dx, dy });
  });
  on("click", (event) => {
    const endsDrag = travelled > 4 && event.detail > 0;
    if (endsDrag) event.stopPropagation();
  });
  on("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const { left, top } = frame.getBoundingClientRect();
    const factor = Math.exp(-Math.max(-25, Math.min(25, event.deltaY)) / 125);
    zoomBy(canvas, factor, { x: event.clientX - left, y: event.clientY - top });
  });
  on("keydown", (event) => {
    const act = keys[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act(canvas);
  });

  const resizes = new ResizeObserver(() => fit(canvas));
  resizes.observe(frame);
  signal.addEventListener("abort", () => resizes.disconnect());
}
