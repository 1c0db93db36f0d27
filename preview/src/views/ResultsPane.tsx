import { Tabs } from "../parts/Tabs";
import { scene } from "../state/play";
import { compared, tested } from "../state/results";
import { fields } from "../state/workspace";
import { CompareView } from "./CompareView";
import { CheckView } from "./check/CheckView";
import { PlayView } from "./play/PlayView";
import { TestView } from "./TestView";

const VIEWS = [
  { key: "check", label: "Check", View: CheckView },
  { key: "play", label: "Play", View: PlayView },
  { key: "test", label: "Test", View: TestView },
  { key: "compare", label: "Compare", View: CompareView },
] as const;

function Count({ view }: { view: string }) {
  const show = (number: number | undefined, tone: string) =>
    number ? <span class={`count ${tone}`}>{number}</span> : null;
  if (view === "play") {
    return show(scene.value?.requests.filter(({ gate }) => gate?.status === "open").length, "wait");
  }
  if (view === "test") {
    const report = tested.value?.answer?.value;
    return show(report?.failed, "bad") ?? show(report?.passed, "good");
  }
  return view === "compare" ? show(compared.value?.answer?.value?.edits.length, "plain") : null;
}

export function ResultsPane() {
  const { key, label, View } = VIEWS.find(({ key }) => key === fields.view.value) ?? VIEWS[0];
  return (
    <section class="pane results" aria-label="Results">
      <div class="bar">
        <Tabs<string>
          label="Views"
          panel="view"
          chosen={key}
          choose={(view) => {
            fields.view.value = view;
          }}
          tabs={VIEWS.map(({ key, label }) => ({
            key,
            content: [label, <Count key={key} view={key} />],
          }))}
        />
      </div>
      <div key={key} id="view" role="tabpanel" aria-label={`${label} view`}>
        <View />
      </div>
    </section>
  );
}
