import { mountSidebar } from "./controls/sidebar.js";
import { mountTransport } from "./controls/transport.js";
import { connect } from "./core/results.js";
import { showStatus } from "./core/status.js";
import { mountData } from "./dock/data.js";
import { mountDock } from "./dock/dock.js";
import { mountInspector } from "./dock/inspector.js";
import { mountLeague } from "./dock/league.js";
import { mountMap } from "./dock/map.js";
import { mountRace } from "./dock/race.js";
import { mountRates } from "./dock/rates.js";
import { mountRemedies } from "./dock/remedies.js";
import { mountTune } from "./dock/tune.js";
import { mountCaveat } from "./stage/caveat.js";
import { mountStage } from "./stage/stage.js";

/** The playground, alone or inside a lesson. It shows whatever is entered. */
export function mountPlayground() {
  const parts = [
    showStatus,
    connect,
    mountSidebar,
    mountTransport,
    mountStage,
    mountCaveat,
    mountDock,
  ];
  const tabs = [mountRace, mountInspector, mountRates, mountData, mountTune, mountMap, mountLeague];
  for (const mount of [...parts, mountRemedies, ...tabs]) mount();
}
