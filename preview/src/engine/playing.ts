/** The page's one session, which begins with its first request. */

import type { RequestOf } from "gatewright";
import { type Attempt, attempt } from "./attempt";
import type { CallDraft, Source } from "./inputs";
import { type ActionDraft, type SavedSession, Session, type StepDraft } from "./session";

let session: Session | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** Moves take turns, so two quick clicks cannot start two sessions or wind one clock together. */
function inTurn<T>(move: () => T | Promise<T>): Promise<Attempt<T>> {
  const turn = queue.then(() => attempt(move));
  queue = turn;
  return turn;
}

function replace(next: Session | undefined): void {
  session?.close();
  session = next;
}

/** A request is always made under the policy in the editor. */
function under<T>(policy: Source, move: (session: Session) => Promise<T>): Promise<Attempt<T>> {
  return inTurn(async () => {
    session ??= await Session.start(policy);
    await session.install(policy);
    return move(session);
  });
}

export const playing = {
  install: (policy: Source) => under(policy, async () => {}),
  call: (policy: Source, call: CallDraft) => under(policy, (session) => session.call(call)),
  act: (policy: Source, action: ActionDraft) => under(policy, (session) => session.act(action)),
  reach: (policy: Source, step: StepDraft) => under(policy, (session) => session.reach(step)),

  decide: (request: RequestOf<"decide">) => inTurn(() => session?.decide(request)),
  resume: (id: string, timesOut: boolean) => inTurn(() => session?.resume(id, timesOut)),
  reconcile: (request: RequestOf<"reconcile">) => inTurn(() => session?.reconcile(request)),
  advance: (byMs: number) => inTurn(() => session?.advance(byMs)),

  scene: () => inTurn(() => session?.scene()),
  save: () => inTurn(() => session?.save()),
  restore: (saved: SavedSession | undefined) =>
    inTurn(async () => replace(saved && (await Session.restore(saved)))),

  /** Gives the snapshot's policy. */
  importSnapshot: (snapshot: string) =>
    inTurn(async () => {
      const imported = await Session.fromSnapshot(snapshot);
      replace(imported);
      return imported.policy();
    }),
};
