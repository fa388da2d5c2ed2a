/** Family, full and PostScript names. */
const NAME_IDS = [1, 4, 6];
const WINDOWS_UNICODE_ENGLISH = [3, 1, 0x409];
const DIRECTORY_HEADER_BYTES = 12;
const TABLE_RECORD_BYTES = 16;

/**
 * A TrueType or OpenType file whose first face has only the given name. libass finds fonts by name and
 * prefers an installed one, which may be another version or another font altogether.
 */
export function renamed(font: Buffer, name: string): Buffer {
  const text = Buffer.from(name, "utf16le").swap16();
  const records = NAME_IDS.flatMap((id) => [...WINDOWS_UNICODE_ENGLISH, id, text.length, 0]);
  const header = Uint16Array.from([0, NAME_IDS.length, 2 * (3 + records.length), ...records]);
  const table = Buffer.concat([Buffer.from(header.buffer).swap16(), text]);
  const file = Buffer.concat([font, table]);
  const record = recordOf(font, "name");
  if (record !== undefined) {
    file.writeUInt32BE(font.length, record + 8);
    file.writeUInt32BE(table.length, record + 12);
  }
  return file;
}

/** A table of a font file's first face. */
export function tableIn(font: Buffer, tag: string): Buffer | undefined {
  const record = recordOf(font, tag);
  if (record === undefined) return undefined;
  const start = font.readUInt32BE(record + 8);
  return font.subarray(start, start + font.readUInt32BE(record + 12));
}

/** Where the first face's directory lists a table. */
function recordOf(font: Buffer, tag: string): number | undefined {
  const directory = font.toString("latin1", 0, 4) === "ttcf" ? font.readUInt32BE(12) : 0;
  return Array.from(
    { length: font.readUInt16BE(directory + 4) },
    (_, index) => directory + DIRECTORY_HEADER_BYTES + index * TABLE_RECORD_BYTES,
  ).find((record) => font.toString("latin1", record, record + 4) === tag);
}
