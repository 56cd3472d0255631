import { authorization, getHealth, getJson } from "./api.js";
import { showFailure, showHealth } from "./condition.js";
import { Devices } from "./devices.js";
import { byId, nextEvent, setText } from "./dom.js";
import { Figures } from "./figures.js";
import { askForKey, untilKeyIsAccepted } from "./key-dialog.js";
import { showLatency } from "./latency.js";
import { showModels } from "./models.js";
import { showNodes } from "./nodes.js";
import { loadOptions } from "./options.js";
import { showQueues } from "./queues.js";

const POLL_MS = 1000;

const devices = new Devices();
const figures = new Figures();
let shownModels = null;
let refusedKey = null; // The last that may not see the state, so that it does not ask again.

/** Keeps the live picture up to date, for as long as the page is visible. */
export async function watchServer() {
  byId("admin-only").querySelector("button").addEventListener("click", askForKey);
  for (;;) {
    await untilVisible();
    try {
      await refresh();
    } catch (error) {
      shownModels = refusedKey = null; // It may come back as another server.
      showFailure(error);
      if (error.wantsKey) {
        await untilKeyIsGiven();
        continue;
      }
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

// One request at a time, which leaves the browser's other connections to the uploads.
async function refresh() {
  const health = await getHealth();
  const state = await getStateIfAllowed();
  byId("admin-only").hidden = state !== null;
  if (state === null) return showHealth(health);
  const timeline = await getJson(`v1/timeline?since=${devices.knownUntil}`);
  await refreshModels(state.model_registry.models);

  showHealth(health);
  setText(byId("version"), state.server.version);
  figures.show(state, timeline.now);
  devices.show(state.devices, timeline);
  showNodes(state.cluster);
  showQueues(state);
  showLatency(state.request_registry.recent_requests);
}

/** Without the state, the forms still need their lists of models and languages. */
async function getStateIfAllowed() {
  const key = authorization().Authorization ?? "";
  if (key === refusedKey) return null;
  try {
    return await getJson("v1/state");
  } catch (error) {
    if (!error.wantsAdminKey) throw error;
    await loadOptions();
    refusedKey = key;
    return null;
  }
}

async function refreshModels(loaded) {
  const summary = JSON.stringify(loaded.map((model) => [model.model_name, model.phase]));
  if (summary === shownModels) return;
  const { data: allowed } = await getJson("v1/models");
  if (shownModels === null) await loadOptions();
  showModels(allowed, loaded);
  shownModels = summary;
}

async function untilVisible() {
  while (document.hidden) await nextEvent(document, "visibilitychange");
}

/** After "Not now", the dialog returns only when it is asked for, or a file needs it. */
async function untilKeyIsGiven() {
  const button = byId("enter-key");
  button.addEventListener("click", askForKey);
  button.hidden = false;
  askForKey();
  await untilKeyIsAccepted();
  button.hidden = true;
}
