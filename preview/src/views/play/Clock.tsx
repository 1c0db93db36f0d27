import type { Scene } from "../../engine/scene";
import { engine } from "../../engine/workers";
import { Button } from "../../parts/Button";
import { Icon } from "../../parts/Icon";
import { duration, moment } from "../../parts/time";
import { move, orThrow } from "../../state/play";

const STEPS_MS = [60_000, 900_000, 3_600_000, 86_400_000];

const advance = async (byMs: number) => orThrow(await move(engine.advance(byMs)));

export function Clock({ now_ms, started_at_ms, next_due_at_ms }: Scene) {
  return (
    <section class="clock" aria-label="Clock">
      <p>
        <Icon name="clock" />
        <strong>{moment(now_ms)}</strong>
        <span class="faint">
          {now_ms > started_at_ms ? `+${duration(now_ms - started_at_ms)}` : "virtual time"}
        </span>
      </p>
      <div class="row">
        {STEPS_MS.map((ms) => (
          <Button key={ms} onClick={() => advance(ms)}>
            +{duration(ms)}
          </Button>
        ))}
        <Button
          disabled={next_due_at_ms === null}
          onClick={() => advance((next_due_at_ms ?? now_ms) - now_ms)}
        >
          Next event
        </Button>
      </div>
    </section>
  );
}
