import { cachedFaces, facesKey, findFacesInScenes } from "../../analysis/faces.ts";
import { findModelFile } from "../../models/download.ts";
import { FACE_MODEL, openFaceDetector } from "../../models/faces/index.ts";
import { onGithub } from "../../models/github.ts";
import type { Stage } from "./stage.ts";

export const facesStage: Stage = {
  name: "faces",
  analyzer: "face_tracker",
  needs: "picture",
  weight: 1,
  model: {
    name: () => "Face model",
    megabytes: 1,
    find: (settings) => findModelFile(onGithub(FACE_MODEL, settings), settings),
    fetch: openFaceDetector,
  },
  keys: (_, { source, shots }) => [facesKey(source, shots)],
  run: (runtime, { source, shots }, task) => findFacesInScenes(runtime, source, shots, task),
  describe(runtime, { source, shots }) {
    const faces = cachedFaces(runtime, source, shots);
    return (_, shot) => ({ has_faces: faces?.[shot] ?? null });
  },
};
