import { expect, test } from "vitest";
import { catalogPage } from "../../src/cli/catalog-page.ts";

test("no name, caption or speech can become markup", async () => {
  const text = `"><i>Tom & 'Jerry'`;
  const scene = {
    id: `${text}#0`,
    source: `/clips/${text}.mp4`,
    start: 0,
    end: 2,
    duration: 2,
    caption: text,
    transcript: text,
    sound: [text],
  };
  const take = {
    ...scene,
    source: "/clips/take.mp4",
    passages: [{ start: 61, first_word: 3, last_word: 9, text }],
  };
  const page = await catalogPage([scene, take], new Map([[scene.id, "AAAA"]]));
  expect(page).not.toContain("<i>");
  expect(page).toContain('alt="Keyframe of &quot;&gt;&lt;i&gt;Tom &amp; &#39;Jerry&#39;#0"');
  expect(page).toContain("1:01 · words 3 to 9");
});
