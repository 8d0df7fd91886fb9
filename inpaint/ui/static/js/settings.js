// The Advanced fold.

import { byId, clamp, setup } from "./dom.js";

const grow = byId("grow");

byId("engine").value = setup.settings.engine;
byId("quality").value = setup.settings.quality;
grow.max = setup.limits.growth;
grow.onchange = () => (grow.value = settings().grow ?? "");

export function settings() {
  return {
    engine: byId("engine").value,
    quality: byId("quality").value,
    grow: grow.value === "" ? null : clamp(Math.round(grow.valueAsNumber), 0, setup.limits.growth),
  };
}
