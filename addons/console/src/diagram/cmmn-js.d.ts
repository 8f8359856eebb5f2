declare module "cmmn-js/lib/Viewer" {
  const CmmnViewer: new (options: { container: HTMLElement }) => import("./viewer").Viewer & {
    importXML(xml: string, done: (error?: Error) => void): void;
  };
  export default CmmnViewer;
}
