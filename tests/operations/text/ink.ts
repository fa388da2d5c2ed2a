/** The box around the pixels of a frame that pass a test, and their number. */
export function inkIn(frame, isInk = (pixel) => pixel.some((level) => level > 128)) {
  const ink = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity, count: 0 };
  for (let y = 0; y < frame.height; y++) {
    for (let x = 0; x < frame.width; x++) {
      if (!isInk(frame.at(x, y))) continue;
      ink.left = Math.min(ink.left, x);
      ink.top = Math.min(ink.top, y);
      ink.right = Math.max(ink.right, x + 1);
      ink.bottom = Math.max(ink.bottom, y + 1);
      ink.count++;
    }
  }
  return { ...ink, width: ink.right - ink.left, height: ink.bottom - ink.top };
}

/** The numbers of the frames that differ at all between two renders. */
export function differing(frames, others) {
  const count = Math.max(frames.length, others.length);
  return [...Array(count).keys()].filter((n) => !(frames[n] && others[n]?.data.equals(frames[n].data)));
}
