import { EFFECTS, toneOf } from "../parts/Badge";
import { Button } from "../parts/Button";
import { Icon } from "../parts/Icon";
import { Tabs } from "../parts/Tabs";
import { Message } from "../parts/Text";
import { narrowPane } from "../state/layout";
import { notice } from "../state/notice";
import { checked } from "../state/results";
import { FilesPane } from "./FilesPane";
import { Header } from "./Header";
import { ResultsPane } from "./ResultsPane";

export function App() {
  return (
    <>
      <Header />
      <main id="panes" data-narrow={narrowPane}>
        <FilesPane />
        <ResultsPane />
      </main>
      <PaneSwitch />
      <Toast />
    </>
  );
}

/** On a narrow screen, it also keeps the verdict in sight while the policy is edited. */
function PaneSwitch() {
  const effect = checked.value?.answer.value?.verdict.effect;
  const verdict = effect && <span class={`badge ${toneOf(effect)}`}>{EFFECTS[effect].label}</span>;
  return (
    <Tabs
      class="pane-switch"
      label="Pane"
      panel="panes"
      chosen={narrowPane.value}
      choose={(pane) => {
        narrowPane.value = pane;
      }}
      tabs={[
        { key: "files", content: [<Icon key="icon" name="file" />, "Files"] },
        { key: "results", content: ["Results", verdict] },
      ]}
    />
  );
}

function Toast() {
  if (notice.value === null) return null;
  const { tone, text, undo } = notice.value;
  const dismiss = () => {
    notice.value = null;
  };
  return (
    <div class="toast" role="alert">
      {tone === "bad" && <Icon name="warning" />}
      <Message>{text}</Message>
      {undo && (
        <Button
          onClick={() => {
            dismiss();
            undo();
          }}
        >
          Undo
        </Button>
      )}
      <Button icon="cross" label="Dismiss" onClick={dismiss} />
    </div>
  );
}
