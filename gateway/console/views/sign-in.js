import { keepToken } from "../api.js";
import { h } from "../dom.js";
import { field, problem } from "../parts.js";

/**
 * @param {unknown} refusal why the last attempt failed, if there was one
 * @param {() => void} onToken
 */
export function signInForm(refusal, onToken) {
  const token = h("input", {
    type: "password",
    required: true,
    placeholder: "usr_…",
    pattern: "\\s*\\w+\\s*",
  });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    keepToken(token.value.trim());
    onToken();
  };
  return h(
    "form",
    { className: "card form sign-in", onsubmit },
    h("h2", "", "Sign in"),
    h(
      "p",
      "faint",
      "Open the link that the server printed, or paste a token from ",
      h("code", "", "gatewright token issue --person NAME"),
    ),
    field("Token", token),
    h("button", "button primary", "Sign in"),
    refusal ? problem(refusal) : null,
  );
}
