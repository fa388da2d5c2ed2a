import type { PinnedFile } from "../../models/download.ts";

// Google's Noto fonts, in their maker's repositories. Each `url` is completed by `onGithub`.

export interface NotoFile extends PinnedFile {
  /** What it is for, as people are told. */
  name: string;
  bytes: number;
}

interface Release {
  bytes: number;
  commit: string;
  sha256: string;
}

export const EMOJI_FONT: NotoFile = {
  name: "colour emoji",
  url: "googlefonts/noto-emoji/eace274972ca46b51789339d9bb13af4b843273e/fonts/NotoColorEmoji.ttf",
  bytes: 9_867_108,
  sha256: "bf2a8506b80614ba190a34c7b037af1269a7d614fe9f3b613cc15cdeec6f814b",
};

const CJK_FONT: NotoFile = {
  name: "Chinese, Japanese and Korean",
  url: "notofonts/noto-cjk/f8d157532fbfaeda587e826d4cd5b21a49186f7c/Sans/OTC/NotoSansCJK-Bold.ttc",
  bytes: 20_050_760,
  sha256: "faa5f3656a78b2e2d450d27fe8382c778bc2b6bb5ea29c986664a6a435056ceb",
};

const EUROPEAN_FONT = boldOf("NotoSans", "Latin, Greek and Cyrillic", {
  bytes: 349_072,
  commit: "f10dc31fb679345cf9ab0cc4fdca061d03a78b82",
  sha256: "8caac57b9ed492ab8a0501f1f1573d83a08822be36dd3f255e05964e12105f8d",
});

/** Each script's family is named after it, as Unicode spells it. */
const SCRIPTS: readonly (Release & { script: string })[] = [
  {
    script: "Arabic",
    bytes: 161_044,
    commit: "356a42e073919fbdef0b866e465b5fc164d8c6a8",
    sha256: "0dc70a4d22bd2891ef3d963c929d3b2eb34c1e15e15648f8070448a3623b3f77",
  },
  {
    script: "Hebrew",
    bytes: 16_864,
    commit: "112e486d1e9d926b00517e64de532b58a0219543",
    sha256: "4e769023a6ef4eb42a4ea135080c09c89ac57f0ce0a68d675626cf051a0c2e62",
  },
  {
    script: "Devanagari",
    bytes: 168_940,
    commit: "34d3960f14a9c5c648b6575a4d3bc795961ca98e",
    sha256: "cafe084bb917b00b1674fb3e3509c6ab827ae30355cc3b7806db7c8237cd3dc7",
  },
  {
    script: "Bengali",
    bytes: 132_168,
    commit: "1aff522ed9c79124b96da5025ece7bb791a50e3d",
    sha256: "e25e2631abb98a6e17598987e74307de1c76504ecba95e92d60fb85b4558f508",
  },
  {
    script: "Gurmukhi",
    bytes: 35_264,
    commit: "803a4f0750cdc9b7e972a370660c664acbb8bc97",
    sha256: "c883a8364c5166054fa0b0e1cacb9ae8e42239d6d7ae93372aa8bb72c35da88f",
  },
  {
    script: "Gujarati",
    bytes: 141_480,
    commit: "89a8ad888fd5f11705ac8d5353e556b326a8532e",
    sha256: "f36a5954cfdaa6c1e72ab0e402b6b90576f905e8ac0986deede3d85fc155c0fa",
  },
  {
    script: "Oriya",
    bytes: 92_940,
    commit: "6e2a3a1e0f3b4a9d8c82b4b56e227fcb325c177e",
    sha256: "b8fbeeb8188c8627df93b6e3f67e3e13d3b7d40ac55d5ccb60ded46a7a8c6bc0",
  },
  {
    script: "Tamil",
    bytes: 44_848,
    commit: "2e7d9602e727bac0991c5489263cdbb5819d1b41",
    sha256: "764b86090f556e75c9a70fd3e677a337ba0f1c50c3bf25645776e9263eda9c7d",
  },
  {
    script: "Telugu",
    bytes: 133_920,
    commit: "37d7a5eb90188c63831a919ad5086f574440433a",
    sha256: "ea7416f18b0f239db3c936c629f35bece68ef73348be0d396b07c87129d77cf7",
  },
  {
    script: "Kannada",
    bytes: 111_020,
    commit: "156ad74751052e101e0756bb927b16b722255526",
    sha256: "edcedcfe5608f10acb6312e11b3eb4ab9a57c0a15aebd59ede310380fba71eae",
  },
  {
    script: "Malayalam",
    bytes: 72_232,
    commit: "15be165c7442da3f5608e88509427615d14c6afa",
    sha256: "5cf87ad4a04e399a65fcd80b30149b1b702f1775ebba016262bd9ec4a9d45e87",
  },
  {
    script: "Sinhala",
    bytes: 183_924,
    commit: "7c7dd6b21f47aedda5b0d98b39c8861aede70f19",
    sha256: "8558a090d7874528ae3653f77d5b9c1c72af0529a3ffdeed907b47df361ad90d",
  },
  {
    script: "Thai",
    bytes: 20_448,
    commit: "7faad576d79136b60af6b46090ea5a4314297d7a",
    sha256: "27d7f204133cfcc687dbf35477a9b97db0ce9e92ab7c099f1f39243d99d58d99",
  },
  {
    script: "Lao",
    bytes: 18_656,
    commit: "72bb8174960533668fd6bfe7d542ae5816a3538f",
    sha256: "8355755a1b4f83dc34b97a94297250c9fb693b77357eca9873a716478796d4dd",
  },
  {
    script: "Khmer",
    bytes: 66_496,
    commit: "3538125620aafb1fb64aba62c1309383732e1cb3",
    sha256: "bc5b11e081f74f24fb5e21a16880e88f60513854aac2a82dc8306cf281ca787b",
  },
  {
    script: "Myanmar",
    bytes: 145_572,
    commit: "5538a8b1c591585bbc05e35d42b041ec61674569",
    sha256: "af31a19aa8303cf3abd14edbc391722aa8aa3d71241053a6cefc9455b9dcae84",
  },
  {
    script: "Georgian",
    bytes: 35_940,
    commit: "392db18a2215fd5210fa519b78cc63b1c9c1f46f",
    sha256: "fba3a586294a1d9e39da61bb87e649dc6ef80cc2bb858411a03493e565c150b6",
  },
  {
    script: "Armenian",
    bytes: 18_776,
    commit: "62bca23d5b84208e9b41d51af02b53bfe5b418de",
    sha256: "fda10c426fd20daeee80f0e602abf19082f20b019f6c4921883e6649ddcc4c39",
  },
  {
    script: "Ethiopic",
    bytes: 258_900,
    commit: "908189fb83ca20f6b8ff6e91d021a050f217a9ef",
    sha256: "be64d2b1d784bf1fe4ed284b181734caaf73926619a6bf053cd5fdb307c87190",
  },
];

/** The first whose pattern matches is used, as scripts share some punctuation and accents. */
const FONTS: readonly { pattern: RegExp; file: NotoFile }[] = [
  { pattern: /[\p{scx=Latin}\p{scx=Greek}\p{scx=Cyrillic}]/u, file: EUROPEAN_FONT },
  {
    pattern: /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Hang}\p{scx=Bopo}\u3000-\u303f\uff00-\uffef]/u,
    file: CJK_FONT,
  },
  ...SCRIPTS.map(({ script, ...release }) => ({
    pattern: new RegExp(`\\p{scx=${script}}`, "u"),
    file: boldOf(`NotoSans${script}`, script, release),
  })),
];

/** The font for a character's script, if it is a common one. */
export function notoFileFor(character: string): NotoFile | undefined {
  return FONTS.find(({ pattern }) => pattern.test(character))?.file;
}

function boldOf(family: string, name: string, { bytes, commit, sha256 }: Release): NotoFile {
  const url = `notofonts/${family}/${commit}/fonts/ttf/unhinted/instance_ttf/${family}-Bold.ttf`;
  return { name, url, bytes, sha256 };
}
