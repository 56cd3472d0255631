import { getJson } from "./api.js";
import { byId } from "./dom.js";
import { capitalised } from "./format.js";

export function chosenOptions() {
  return {
    model: byId("model").value,
    language: byId("language").value,
    translate: byId("translate").checked,
    diarize: byId("diarize").checked,
  };
}

/** Fills the lists from the server's, whose first is the default. A choice stays if it can. */
export async function loadOptions() {
  const { models, languages } = await getJson("v1/audio/models");
  const byName = languages.sort((one, other) => one.name.localeCompare(other.name));
  const optionsFor = (kind) => {
    return models.filter(({ task }) => task === kind).map(({ id, name }) => new Option(name, id));
  };
  fill(byId("voice"), optionsFor("synthesis"));
  for (const page of ["", "live-"]) {
    fill(byId(`${page}model`), optionsFor("transcription"));
    fill(byId(`${page}language`), [
      new Option("Detect", ""),
      ...byName.map(({ code, name }) => new Option(capitalised(name), code)),
    ]);
  }
}

function fill(select, options) {
  const chosen = select.value;
  select.replaceChildren(...options);
  if (options.some((option) => option.value === chosen)) select.value = chosen;
}
