import type { Scene } from "../../engine/scene";
import { engine } from "../../engine/workers";
import { Button, FileButton } from "../../parts/Button";
import { Empty, Section } from "../../parts/Section";
import { importSnapshot, startOver } from "../../state/opening";
import { move, orThrow, scene } from "../../state/play";
import { reviewed } from "../../state/results";
import { exportSnapshot } from "../../state/saving";
import { source } from "../../state/workspace";
import { Clock } from "./Clock";
import { NewRequest } from "./NewRequest";
import { RequestCard } from "./RequestCard";
import { Timeline } from "./Timeline";

export function PlayView() {
  const current = scene.value;
  return (
    <>
      <NewRequest />
      {current ? (
        <Playing {...current} />
      ) : (
        <Empty>
          <p>
            Send a request, then answer it as any person, or let the clock run out. No real tool is
            run.
          </p>
        </Empty>
      )}
      <div class="row session-actions">
        <FileButton class="quiet" icon="open" onFile={importSnapshot}>
          Import a snapshot
        </FileButton>
        <Button class="quiet" icon="save" disabled={!current} onClick={exportSnapshot}>
          Export a snapshot
        </Button>
        <Button class="quiet" icon="cross" disabled={!current} onClick={startOver}>
          Start over
        </Button>
      </div>
    </>
  );
}

function Playing(current: Scene) {
  const edited = reviewed.value?.answer.loaded?.version;
  const install = async () => orThrow(await move(engine.install(source("policy"))));
  return (
    <>
      <Clock {...current} />
      {edited && edited !== current.policy_version && (
        <div class="note wait">
          <span>
            The policy has been edited. Your next request installs it, which can cancel waiting
            calls.
          </span>
          <Button onClick={install}>Install it now</Button>
        </div>
      )}
      <div class="stage">
        <Section title="Requests">
          {current.requests.map((request) => (
            <RequestCard key={request.id} request={request} nowMs={current.now_ms} />
          ))}
        </Section>
        <Timeline {...current} />
      </div>
    </>
  );
}
