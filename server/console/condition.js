import { byId, setNotice, setText } from "./dom.js";

const BY_HEALTH = {
  ready: { label: "Ready", tone: "good", detail: "" },
  degraded: { label: "Degraded", tone: "warning", detail: "A device is lost until a restart." },
  loading: { label: "Loading", tone: "warning", detail: "Files wait while the model loads." },
  unloaded: { label: "Unloaded", tone: "warning", detail: "The default model is not loaded." },
  no_device: { label: "No device", tone: "bad", detail: "The model has no working device." },
  no_node: { label: "No node", tone: "bad", detail: "Files wait until a node serves the model." },
  stopping: { label: "Stopping", tone: "warning", detail: "The server is finishing its requests." },
};

export function showHealth(health) {
  show(BY_HEALTH[health] ?? { label: health, tone: "warning", detail: "" }, { stale: false });
}

export function showFailure(error) {
  const condition = error.wantsKey
    ? { label: "Locked", tone: "warning", detail: "This server needs an API key." }
    : { label: "Unreachable", tone: "bad", detail: error.message };
  show(condition, { stale: true });
}

function show({ label, tone, detail }, { stale }) {
  setText(byId("condition"), label);
  byId("condition").className = `badge ${tone}`;
  setNotice(byId("condition-detail"), detail);
  byId("condition-detail").className = `notice ${tone}`;
  byId("runtime").classList.toggle("stale", stale);
}
