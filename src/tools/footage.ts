import { z } from "zod";
import { analyzeVideo } from "../api/analyze.ts";
import { buildCatalog } from "../api/catalog.ts";
import { sceneKeyframes, sceneTranscripts } from "../api/scenes.ts";
import { searchFootage } from "../api/search.ts";
import { correctTranscript, getTranscript } from "../api/transcript.ts";
import { defineTool, type Tool } from "./tool.ts";

const sceneIds = z.array(z.string()).min(1).max(1000).describe("Ids from build_catalog.");
const spokenSource = z.string().min(1).describe("A path or a scene id.");
const seconds = z.number().positive();
const wordIndex = z.int().min(0);

export const FOOTAGE_TOOLS: readonly Tool[] = [
  defineTool({
    name: "analyze_video",
    title: "Analyse footage",
    description:
      "Finds the shots, speech, faces and sounds in a video, photo or sound file, or in every one in a folder, and " +
      "captions its scenes. Cached by content. Call it for each source, then build_catalog.",
    effect: "reads",
    whileRunning: {},
    input: {
      path: z.string().min(1).describe("A local file or folder."),
      profile: z.enum(["full", "editing"]).default("full").describe("editing skips sound classification."),
      language: z.string().optional().describe('Of the speech, such as "en". Default: detected.'),
      vocabulary: z
        .array(z.string().max(100))
        .max(200)
        .optional()
        .describe("Names and terms, spelt as they should be transcribed."),
      audio_track: z.int().min(0).optional().describe("Which of several audio tracks, from 0."),
    },
    run: analyzeVideo,
  }),
  defineTool({
    name: "build_catalog",
    title: "List scenes",
    description:
      "Lists the analysed scenes with their ids, times, captions, speech and flaws, then the first 12 keyframes. " +
      "A long take is also shown as timed passages. Plans refer to these ids.",
    effect: "reads",
    input: {
      sources: z.array(z.string()).optional().describe("Only these analysed files or folders."),
      cursor: z.string().optional().describe("The next_cursor of the page before."),
      mode: z
        .enum(["visual", "speech"])
        .default("visual")
        .describe("speech lists passages of whole sentences in place of shots."),
      speech: z
        .strictObject({ min_duration: seconds, max_duration: seconds, pause_duration: seconds.default(0.8) })
        .optional()
        .describe("Limits for those passages, in seconds (default 10 to 60). None spans a longer pause."),
    },
    run: buildCatalog,
  }),
  defineTool({
    name: "scene_keyframes",
    title: "Show scenes",
    description: "Shows a keyframe for each of up to 12 scenes.",
    effect: "reads",
    input: { scene_ids: sceneIds },
    run: sceneKeyframes,
  }),
  defineTool({
    name: "scene_transcripts",
    title: "Read scenes",
    description:
      "The whole transcript of each scene, as plain text by id. For times and word indices, use get_transcript.",
    effect: "reads",
    whileRunning: {},
    input: { scene_ids: sceneIds },
    run: sceneTranscripts,
  }),
  defineTool({
    name: "get_transcript",
    title: "Read a transcript",
    description:
      "A source's sentences, with times and word indices for a segment's words and remove. If next_start is given, " +
      "call again with it as start.",
    effect: "reads",
    whileRunning: {},
    input: {
      source: spokenSource,
      start: z.number().optional().describe("Seconds on the source's clock."),
      end: z.number().optional(),
      words: z
        .boolean()
        .default(false)
        .describe("Also list each word. Ten times as long, so give a short range."),
    },
    run: getTranscript,
  }),
  defineTool({
    name: "search_footage",
    title: "Search footage",
    description:
      "Finds moments in the analysed footage by their words and by their meaning, over speech and captions. Best first.",
    effect: "reads",
    whileRunning: {},
    input: {
      query: z.string().trim().min(1).max(1000).describe('What is said or seen, such as "pricing".'),
      limit: z.int().min(1).max(50).default(10),
    },
    run: searchFootage,
  }),
  defineTool({
    name: "correct_transcript",
    title: "Correct words",
    description:
      "Respells misheard words, for subtitles and search. Indices and times stay. Include any punctuation.",
    effect: "replaces",
    whileRunning: {},
    input: {
      source: spokenSource,
      corrections: z
        .array(z.strictObject({ from: wordIndex, to: wordIndex.optional(), text: z.string().max(500) }))
        .min(1)
        .max(1000)
        .describe("The word at index from, or the words from..to, become text."),
    },
    run: correctTranscript,
  }),
];
