import { randomBytes } from "node:crypto";
import { Store } from "../store/store.ts";
import { notifier } from "./events.ts";
import type { StoreOptions, SuiteOptions } from "./options.ts";

export interface ViewOptions extends StoreOptions, Pick<SuiteOptions, "onEvent"> {
  /** The run to open, by its id, `latest` or its file's path. Without it, the list of runs. */
  readonly run?: string;
  /** 0 takes any free port. By default 4720, or the next that is free. */
  readonly port?: number;
}

export interface Viewer {
  /** It carries the token without which the viewer shows nothing. */
  readonly url: string;
  close(): Promise<void>;
}

/** Serves the viewer on 127.0.0.1 until it is closed. */
export async function view({ run, port, store: folder, onEvent }: ViewOptions = {}): Promise<Viewer> {
  const [{ viewerApp }, { listen }, { Shelf }] = await Promise.all([
    import("../viewer/app.ts"),
    import("../viewer/listen.ts"),
    import("../viewer/shelf.ts"),
  ]);
  const store = new Store(folder);
  const shelf = new Shelf(store);
  const page = run === undefined ? "" : `#/runs/${encodeURIComponent(shelf.admit(store.find(run)))}`;
  const token = randomBytes(24).toString("hex");
  const app = viewerApp(shelf, token, notifier(onEvent));
  const { origin, close } = await listen(app, port);
  return { url: `${origin}/?token=${token}${page}`, close };
}
