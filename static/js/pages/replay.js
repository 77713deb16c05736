// The embedded view in one file (app/export/replay/), with a recording in place of the server.
import { mountTransport } from "../controls/transport.js";
import { all, byId, setText } from "../core/dom.js";
import { restartWithNextRace } from "../core/player.js";
import { followRace } from "../core/results.js";
import { recorded } from "../core/server.js";
import { follow } from "../core/signal.js";
import { offered, view } from "../core/state.js";
import { showStatus } from "../core/status.js";
import { mountDock } from "../dock/dock.js";
import { mountRace } from "../dock/race.js";
import { mountRates } from "../dock/rates.js";
import { answer, groundNow, showRace, stop } from "../replay/answers.js";
import { withinReach } from "../replay/ground.js";
import { recording } from "../replay/recording.js";
import { mountSliders } from "../replay/sliders.js";
import { reach } from "../stage/frame.js";
import { tool } from "../stage/gestures.js";
import { mountSentence } from "../stage/sentence.js";
import { mountStage } from "../stage/stage.js";

recorded.answer = answer;
reach.limit = (wanted) => withinReach(groundNow(), stop.value.head.home, wanted);
offered.only = [];
tool.pans = true;
// Plotly and the basins are on board only if the replay opens with them.
all("[data-view=basins]")[0].hidden = !recording.view.basins;
all("[data-value='3d']")[0].hidden = recording.view.mode !== "3d";
view.set(recording.view);
const parts = [showStatus, followRace, mountTransport, mountStage, mountSentence, mountDock];
for (const mount of [...parts, mountRace, mountRates, mountSliders]) mount();
follow([stop], showRace);
follow([stop], () => {
  const [title, settings] = stop.value.caption;
  document.title = `${title} · Descent Lab`;
  setText(byId("raced"), title);
  setText(byId("settings"), settings);
});
restartWithNextRace(recording.view.step);
byId("playground").dataset.race = "current";
