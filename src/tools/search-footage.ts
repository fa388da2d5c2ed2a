import { z } from "zod";
import { search } from "../catalog/search.ts";
import { defineTool } from "./shared/tool.ts";

/** Moments that match a query by their words or their meaning, best first. */
export const searchFootage = defineTool({
  name: "search_footage",
  title: "Search footage",
  description:
    "Finds moments in the analysed footage by their words and by their meaning, over speech and captions. Best first.",
  group: "footage",
  effect: "reads",
  job: {},
  input: {
    query: z.string().trim().min(1).max(1000).describe('What is said or seen, such as "pricing".'),
    limit: z.int().min(1).max(50).default(10),
  },
  run: ({ query, limit }, context) => search(context, query, limit),
});
