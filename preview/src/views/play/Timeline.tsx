import { useSignal } from "@preact/signals";
import type { EventType, GatingAuditEntry } from "gatewright";
import type { Scene } from "../../engine/scene";
import { toneOf } from "../../parts/Badge";
import { Icon, type IconName } from "../../parts/Icon";
import { Paged } from "../../parts/Paged";
import { Section } from "../../parts/Section";
import { Json, Name, phrase } from "../../parts/Text";
import { moment } from "../../parts/time";

/** Any other event goes by its own name. */
const EVENTS: Partial<Record<EventType, [string, IconName]>> = {
  call_allowed: ["Call allowed", "check"],
  call_claimed: ["Tool started", "play"],
  call_denied: ["Call denied", "cross"],
  pending_created: ["Gate opened", "person"],
  reminder_due: ["Reminder", "bell"],
  approval_decided: ["Approved", "check"],
  rejection_decided: ["Rejected", "cross"],
  escalation_decided: ["Escalated", "up"],
  vote_recorded: ["Vote counted", "check"],
  gate_expired: ["Gate expired", "clock"],
  timeout_fallback: ["Timed out", "clock"],
  approval_lapsed: ["Approval lapsed", "clock"],
  policy_changed: ["Policy installed", "file"],
};

const ICONS = { good: "check", wait: "question", bad: "cross", plain: "dash" } as const;

export function Timeline({ events, requests, audit }: Scene) {
  const chain = (
    <p class={audit.ok ? "good" : "bad"} title="Each entry holds the hash of the one before">
      Audit {audit.status}
    </p>
  );
  const subjects = new Map(requests.map(({ id, name }) => [id, name]));
  return (
    <Section title="Timeline" aside={chain}>
      <ol class="timeline">
        <Paged items={events}>
          {(entry) => (
            <Event key={entry.audit_id} entry={entry} subject={subjects.get(entry.action_id)} />
          )}
        </Paged>
      </ol>
    </Section>
  );
}

function Event({ entry, subject }: { entry: GatingAuditEntry; subject: string | undefined }) {
  const { event_type, outcome, timestamp_ms, detail } = entry;
  const isOpen = useSignal(false);
  const toggle = () => {
    isOpen.value = !isOpen.value;
  };
  const known = EVENTS[event_type];
  const [title, icon] = known ?? [
    `${phrase(event_type.replace("call_completed", "finished"))}: ${outcome.replaceAll("_", " ")}`,
    ICONS[toneOf(outcome)],
  ];
  const person = detail.deciding_principal;
  const name = subject ?? detail.action;
  return (
    <li>
      <span class={`mark ${toneOf(outcome)}`}>
        <Icon name={icon} />
      </span>
      <button type="button" aria-expanded={isOpen.value} onClick={toggle}>
        <span>
          <strong>
            {title} {detail.reminder}
          </strong>
          {person && [" by ", <Name key="person">{person}</Name>]}
        </span>
        <time class="faint">{moment(timestamp_ms)}</time>
        <span class="faint subject">{name && <Name>{name}</Name>}</span>
      </button>
      {isOpen.value && (
        <p class="arguments">
          <Json>{JSON.stringify(entry, (_key, value) => value ?? undefined, 1)}</Json>
        </p>
      )}
    </li>
  );
}
