const outlines = {
  process: "M1.5 8a2 2 0 1 0 4 0a2 2 0 1 0-4 0M5.5 8H9M9 5h5.5v6H9z",
  case: "M1.5 5.5h13v8h-13zM3 5.5l1-3h4.5l1 3",
  list: "M5.5 4H14M5.5 8H14M5.5 12H14M2 4h.5M2 8h.5M2 12h.5",
  clock: "M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8M8 4.5V8l2.5 1.5",
  task: "M2.5 2.5h11v11h-11zM5.5 8.2l1.8 1.8l3.4-4",
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  send: "M14 2L2 6.5l5 2.5l2.5 5zM14 2L7 9",
  tray: "M2 9l2-6h8l2 6v4H2zM2 9h3.5l1 1.5h3l1-1.5H14",
  bell: "M3 11.5h10L11.8 9.5V6a3.8 3.8 0 0 0-7.6 0v3.5zM6.5 14h3",
  play: "M4.5 2.5v11l9-5.5z",
  upload: "M8 10.5v-8M4.5 6L8 2.5L11.5 6M2.5 10.5v3h11v-3",
  search: "M2.5 7a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0M10.5 10.5L14 14",
  theme: "M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8M8 2v12M8 5h5M8 8h6M8 11h5",
  keyboard: "M1.5 4h13v8h-13zM4 6.5h.1M6.7 6.5h.1M9.3 6.5h.1M12 6.5h.1M5 9.5h6",
  leave: "M6.5 2.5h-4v11h4M6 8h8M11 5l3 3l-3 3",
  edit: "M2.5 13.5l.7-3.2L11 2.5L13.5 5l-7.8 7.8z",
  close: "M4 4l8 8M12 4l-8 8",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  enlarge: "M9.5 2.5h4v4M13.5 2.5l-4 4M6.5 13.5h-4v-4M2.5 13.5l4-4",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
};

export type IconName = keyof typeof outlines;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={outlines[name]} />
    </svg>
  );
}

export function IconButton(props: { icon: IconName; label: string; onClick: () => void }) {
  const { icon, label, onClick } = props;
  return (
    <button type="button" class="plain" title={label} aria-label={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}
