/** The small words and stock phrases of one language, by which retakes and fillers are told. Words are in lower case. */
export interface Lexicon {
  /** Words that no sentence has twice in a row. */
  readonly neverDoubled: ReadonlySet<string>;
  /** Words that clauses begin with. Further in, two may meet by chance, as in "I told you you could". */
  readonly openers: ReadonlySet<string>;
  /** Openers that may come twice even there, as in "die, die das tun". */
  readonly oftenDoubled: ReadonlySet<string>;
  readonly conjunctions: ReadonlySet<string>;
  /** Words that no phrase ends on, such as articles. */
  readonly neverLast: ReadonlySet<string>;
  /** Words that few phrases end on. */
  readonly seldomLast: ReadonlySet<string>;
  /** Words, and parts of contractions, that a rewording swaps without changing what is said. */
  readonly light: ReadonlySet<string>;
  /** Words such as "not" and "again", which make it another statement. */
  readonly decisive: ReadonlySet<string>;
  readonly number: RegExp;
  /** For each word that has synonyms, the first of them. */
  readonly synonyms: ReadonlyMap<string, string>;
  /** Words that say nothing when they stand alone. */
  readonly interjections: ReadonlySet<string>;
  /** Phrases that announce a retake. */
  readonly restart: RegExp;
  /** Phrases that may announce one, or may mean something else. */
  readonly apology: RegExp;
}

/** Lists of words are parted by spaces, and groups of synonyms by commas. Phrases are patterns. */
type Entries = Record<Exclude<keyof Lexicon, "restart" | "apology">, string> &
  Record<"restart" | "apology", readonly string[]>;

const ENGLISH: Entries = {
  neverDoubled:
    "i i'm i've i'll i'd we we're we've we'll they they're he she it's the an and but if our your their",
  openers:
    "a it you you're this that that's these those there there's he's she's let's what what's when where which who " +
    "how my because or in on at of to for with from is are was can do",
  oftenDoubled: "that my",
  conjunctions: "and but or so because",
  neverLast: "the a an my our your their",
  seldomLast:
    "i i'm i'll we we're we'll they he she it's that to of in on at for with from about and but or because if " +
    "is are am was were be will would can could should have has going gonna",
  light:
    "a an the this that so well okay now just really very quite actually basically simply and am is are be m s re " +
    "ll d will would going gonna want wanna to do does don doesn isn aren ve have has got here",
  decisive:
    "not never no nothing nobody without again also too either then next only more less first second last twice",
  number:
    "zero one two three four five six seven eight nine ten eleven twelve \\p{L}+teen (twen|thir|for|fif|six|seven|eigh|nine)ty " +
    "hundred thousand million billion half",
  synonyms:
    "not t, every each, start begin, great good nice excellent, big large, small little, quick fast, easy simple, " +
    "hard difficult, buy purchase, choose pick select, show teach, talk speak, about around roughly, maybe perhaps, " +
    "hello hi hey, everyone everybody, thank thanks, almost nearly, need must",
  interjections: "okay ok so well oh ah ugh alright right no",
  restart: [
    "(let me|let's|lemme|i'll|i will|i'm going to|i'm gonna) (just )?(say (that|this|it) (again|one more time|once more)|" +
      "rephrase( that| this| it)?|(start|begin) (that |this )?(over( again)?|again)|(redo|retake) (that|this)( line| bit| part)?)",
    "(scratch|strike) that",
  ],
  apology: [
    "(let me|let's|lemme|i'll|i will|i'm going to|i'm gonna) (just )?(try|do|take) (that |this |it )?(again|one more time|over)",
    "(i'm )?sorry( i mean| i meant)?|excuse me|oops|whoops|wait|hang on|hold on|one more time|take two|from the top",
    "that's (not right|wrong)|i messed (that |it )?up",
  ],
};

const GERMAN: Entries = {
  neverDoubled: "ich wir er aber wenn weil dass im zum zur mein meine unser unsere",
  openers: "und der die das den dem ein eine einen es du man was wie wo in auf mit für von zu bei heute",
  oftenDoubled: "der die das den dem und",
  conjunctions: "und aber oder denn weil also",
  neverLast: "des dem im am zum zur vom beim",
  seldomLast: "der die den ein eine einen ich wir und aber oder weil dass wenn wie mit für von zu in",
  light:
    "der die das den dem ein eine einen einem also so nun jetzt mal ja halt eben einfach eigentlich sehr wirklich " +
    "ganz und werde werden möchte möchten will wollen hier",
  decisive:
    "nicht nie nichts kein keine keinen ohne auch wieder noch nochmal dann danach nur mehr weniger zuerst",
  number:
    "null eins zwei drei vier fünf sechs sieben acht neun elf zwölf \\p{L}*(zehn|zig|ßig|hundert|tausend) million(en)? halb",
  synonyms:
    "beginnen anfangen starten, gut toll prima, etwa ungefähr, fast beinahe, sprechen reden, zeige zeigen",
  interjections: "okay ok also so ach oh ah gut nein nee",
  restart: [
    "(ich sage?|lass mich|lasst mich|lassen sie mich) (das|es) (noch ?mal|noch einmal|anders)( sagen| formulieren)?",
    "ich fange? (noch ?mal|noch einmal)( von vorne?| neu)? an",
    "(noch ?mal|noch einmal) von vorne?|streich das",
  ],
  apology: [
    "entschuldigung|verzeihung|sorry|pardon|moment( mal)?|warte( mal)?|quatsch|ups",
    "(ich (mache?|versuche?) (das|es) )?(noch ?mal|noch einmal)",
  ],
};

const SPANISH: Entries = {
  neverDoubled: "yo el los las un una y pero de del en con por al mi",
  openers: "la lo a que es me se te nos esto este esta hoy cuando como porque si para vamos voy",
  oftenDoubled: "que para",
  conjunctions: "y pero o porque entonces",
  neverLast: "el la los las del al mi su sus",
  seldomLast: "un una y pero o que de en con por para a es se me te porque si cómo",
  light:
    "el la los las un una unos unas y pues bueno ahora muy realmente simplemente voy vamos quiero queremos a que aquí",
  decisive: "no nunca nada nadie sin también tampoco otra luego después solo más menos primero",
  number:
    "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince (dieci|veint)\\p{L}+ " +
    "(trei|cuare|cincue|sese|sete|oche|nove)nta cien \\p{L}*(ciento|iento)s? mil mill[oó]n(es)? medio",
  synonyms: "empezar comenzar, mostrar enseñar, fácil sencillo, elegir escoger, quizá quizás",
  interjections: "vale bueno ok okay pues ay ah oh no",
  restart: [
    "(déjame|déjenme|dejadme|permíteme|permítanme|voy a) (decirlo|decir eso|empezar|comenzar) (de nuevo|otra vez)",
    "(déjame|déjenme|dejadme|permíteme|permítanme|voy a) (repetirlo|reformularlo)",
    "(lo digo|lo diré|empiezo|empecemos|comienzo) (de nuevo|otra vez)|vuelvo a empezar",
  ],
  apology: [
    "perdón|perdona|disculpa|disculpen|lo siento|espera|uy|otra vez|de nuevo|(lo )?repito|mejor dicho",
  ],
};

const FRENCH: Entries = {
  neverDoubled: "je j'ai tu il ils on le les un une et mais de du des dans c'est ce mon ma mes",
  openers: "la elle à en que qui pour avec sur si quand ça cette aujourd'hui",
  oftenDoubled: "que",
  conjunctions: "et mais ou donc alors",
  neverLast: "le la les du des au aux mon ma mes notre votre",
  seldomLast: "un une je on et mais ou que qui de à en dans pour avec sur est c'est vais va allons comment",
  light:
    "le la les l un une des et alors donc bon maintenant très vraiment simplement juste vais va allons veux " +
    "voudrais ne n ici",
  decisive: "pas jamais rien personne sans aussi encore puis ensuite seulement plus moins abord",
  number:
    "zéro deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize vingts? " +
    "(tre|quara|cinqua|soixa)nte cents? mille millions? demi",
  synonyms: "je j, de d, que qu, ce c, commencer débuter, facile simple, montrer expliquer, bonjour salut",
  interjections: "bon ok okay alors donc ah oh non",
  restart: [
    "(je vais|laissez-moi|laisse-moi) (le |la )?(redire|refaire|reformuler|recommencer)( ça| cela)?",
    "je (recommence|reformule)|je (le|la) (redis|refais)|on (recommence|la refait)",
  ],
  apology: ["pardon|désolée?|excusez-moi|attendez|attends|oups|encore une fois|je reprends|je répète"],
};

const PORTUGUESE: Entries = {
  neverDoubled: "eu nós ele ela o os um uma e mas de do da em na com meu minha",
  openers: "a as é no por você isso esse essa este esta hoje quando como porque vamos vou",
  oftenDoubled: "que para",
  conjunctions: "e mas ou porque então",
  neverLast: "o os do da dos das ao na pelo pela",
  seldomLast: "a as um uma e mas ou que de em no com por para é se porque como vou vamos",
  light:
    "o a os as um uma e então bom agora muito realmente simplesmente eu vou vamos quero queremos que aqui",
  decisive: "não nunca nada ninguém sem também outra novamente depois só mais menos primeiro",
  number:
    "zero dois duas três quatro cinco seis sete oito nove dez onze doze treze catorze quinze dez[ao]\\p{L}+ vinte " +
    "(tri|quare|cinque|sesse|sete|oite|nove)nta cem cento \\p{L}+[cz]entos mil milhão milhões meio",
  synonyms: "começar iniciar, mostrar ensinar, fácil simples, para pra, olá oi",
  interjections: "ok okay bom então tá ah oh não",
  restart: [
    "(deixa eu|deixe-me|deixa-me|vou) (dizer|falar|começar) (isso |isto )?(de novo|outra vez|novamente)",
    "(deixa eu|deixe-me|deixa-me|vou) (reformular|recomeçar|repetir)( isso| isto)?",
  ],
  apology: ["desculpa|desculpe|desculpem|perdão|espera|peraí|opa|de novo|outra vez|quer dizer|aliás"],
};

function compiled({
  number = "",
  synonyms = "",
  restart = [],
  apology = [],
  ...lists
}: Partial<Entries>): Lexicon {
  const setOf = (...texts: (string | undefined)[]): Set<string> => new Set(texts.join(" ").match(/\S+/g));
  const anyOf = (patterns: readonly string[]): RegExp => new RegExp(`^(?:${patterns.join("|")})$`, "u");
  const groups = synonyms.split(", ").map((group) => group.split(" "));
  return {
    neverDoubled: setOf(lists.neverDoubled),
    openers: setOf(lists.openers, lists.neverDoubled),
    oftenDoubled: setOf(lists.oftenDoubled),
    conjunctions: setOf(lists.conjunctions),
    neverLast: setOf(lists.neverLast),
    seldomLast: setOf(lists.seldomLast, lists.neverLast),
    light: setOf(lists.light),
    decisive: setOf(lists.decisive),
    number: anyOf([".*\\p{N}.*", ...number.split(" ")]),
    synonyms: new Map(groups.flatMap(([first = "", ...others]) => others.map((word) => [word, first]))),
    interjections: setOf(lists.interjections),
    restart: anyOf(restart),
    apology: anyOf(apology),
  };
}

const LEXICONS = new Map(
  Object.entries({ en: ENGLISH, de: GERMAN, es: SPANISH, fr: FRENCH, pt: PORTUGUESE }).map(
    ([language, entries]) => [language, compiled(entries)],
  ),
);

/** With it, only long and exact repeats are found. */
const UNKNOWN = compiled({});

export function lexiconOf(language: string | null): Lexicon {
  return LEXICONS.get(language ?? "") ?? UNKNOWN;
}
