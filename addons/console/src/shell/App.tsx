import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { Catalog, CatalogContext, loadCatalog } from "../api/catalog";
import { asError, useLive } from "../api/live";
import { DropTarget } from "../pages/deploying";
import { href, useRoute, type Route } from "../route";
import { Page } from "../ui/layout";
import { Overlays } from "../ui/overlays";
import { Empty, Failure, Loading } from "../ui/states";
import { sections } from "./sections";
import { Sidebar } from "./Sidebar";

function CurrentPage(route: Route) {
  const [crash] = useErrorBoundary() as [unknown, () => void];
  const section = sections.find(({ name }) => name === route.section);
  const Shown = route.id ? section?.detail : section?.page;
  if (crash) return <Failure error={asError(crash)} title="This page cannot be shown" />;
  if (Shown) return <Shown {...route} />;
  return (
    <Page title="Not found">
      <Empty title="There is no such page">
        <a href={href("")}>Go to the definitions</a>
      </Empty>
    </Page>
  );
}

const noCatalog = new Catalog([]);

export function App() {
  const route = useRoute();
  const { data: catalog, error } = useLive("catalog", loadCatalog);
  const main = useRef<HTMLElement>(null);
  const place = `${route.section}/${route.id ?? ""}`;
  useLayoutEffect(() => {
    main.current?.focus();
    scrollTo(0, 0);
  }, [place]);
  return (
    <CatalogContext.Provider value={catalog ?? noCatalog}>
      <Sidebar current={route.section} />
      <main ref={main} tabIndex={-1}>
        {error && (
          <div class="notice danger banner" role="alert">
            {error.message} {catalog && "What is shown may be out of date."} Trying again…
          </div>
        )}
        {catalog ? <CurrentPage key={place} {...route} /> : !error && <Loading />}
      </main>
      <Overlays />
      <DropTarget />
    </CatalogContext.Provider>
  );
}
