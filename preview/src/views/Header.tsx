import logo from "../../../gateway/console/logo.svg";
import { EXAMPLES } from "../examples";
import { Button } from "../parts/Button";
import { isDark } from "../state/layout";
import { reporting } from "../state/notice";
import { openExample } from "../state/opening";
import { fields } from "../state/workspace";
import { Share } from "./Share";

export function Header() {
  const switchTheme = () => {
    isDark.value = !isDark.value;
  };
  return (
    <header class="top">
      <h1>
        <img src={logo} alt="" width="24" height="24" />
        Gatewright <span>Policy preview</span>
      </h1>
      <select
        aria-label="Example"
        value={
          EXAMPLES.some(({ title }) => title === fields.example.value) ? fields.example.value : ""
        }
        onChange={({ currentTarget }) => {
          const example = EXAMPLES.find(({ title }) => title === currentTarget.value);
          if (example) reporting(() => openExample(example));
        }}
      >
        <option value="" disabled>
          Examples
        </option>
        {EXAMPLES.map(({ title }) => (
          <option key={title}>{title}</option>
        ))}
      </select>
      <Button
        class="quiet"
        icon={isDark.value ? "sun" : "moon"}
        label={isDark.value ? "Use the light theme" : "Use the dark theme"}
        onClick={switchTheme}
      />
      <Share />
    </header>
  );
}
