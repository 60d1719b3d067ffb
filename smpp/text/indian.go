package text

import (
	"slices"
	"unicode"
)

// The ten Indian languages share one layout for their locking tables (A.3.4 to A.3.13), and one for
// their single shift tables (A.2.4 to A.2.13). Each language fills the free places in order.
const (
	free = '•'

	indianLockingLayout = "••••••••••\n••\r••" + "••••••••••• ••••" + " !••••••)(••,•.•" + "0123456789:;•••?" +
		"••••••••••••••••" + "••••••••••••••••" + "•" + lowerRow + "•••••"
	indianShiftLayout = "@£$¥¿\"¤%&'\f*+ -/" + "<=>¡^¡_#*•• ••••" + "••••••••{}•••••\\" + "••••••••••••[~]•" + "|" + upperRow
)

const (
	unused = " "
	dandas = "।॥"
)

// indianLetters are what each language puts in the free places.
var indianLetters = map[byte]struct{ locking, shift string }{
	bengali: {
		locking: brahmic(unicode.Bengali, 0x0980) + "\u09ce\u09d7\u09dc\u09dd\u09f0\u09f1",
		shift:   span(0x09E6, 0x09EF) + span(0x09DF, 0x09E3) + span(0x09F2, 0x09FA),
	},
	gujarati: {
		locking: brahmic(unicode.Gujarati, 0x0A80) + "\u0ad0" + span(0x0AE0, 0x0AE3) + "\u0af1",
		shift:   dandas + span(0x0AE6, 0x0AEF),
	},
	hindi: {
		locking: brahmic(unicode.Devanagari, 0x0900) + "\u0950\u0972\u097b\u097c\u097e\u097f",
		shift:   dandas + span(0x0966, 0x096F) + span(0x0951, 0x0954) + span(0x0958, 0x0963) + "\u0970\u0971",
	},
	kannada: {
		locking: brahmic(unicode.Kannada, 0x0C80) + "\u0cd5\u0cd6" + span(0x0CE0, 0x0CE3),
		shift:   dandas + span(0x0CE6, 0x0CEF) + "\u0cde\u0cf1\u0cf2",
	},
	malayalam: {
		locking: brahmic(unicode.Malayalam, 0x0D00) + "\u0d57" + span(0x0D60, 0x0D63) + "\u0d79",
		shift:   dandas + span(0x0D66, 0x0D75) + span(0x0D7A, 0x0D7F),
	},
	oriya: {
		locking: brahmic(unicode.Oriya, 0x0B00) + "\u0b56\u0b57" + span(0x0B60, 0x0B63),
		shift:   dandas + span(0x0B66, 0x0B6F) + "\u0b5c\u0b5d\u0b5f\u0b70\u0b71",
	},
	punjabi: {
		locking: brahmic(unicode.Gurmukhi, 0x0A00) + "\u0a51" + span(0x0A70, 0x0A74),
		shift:   dandas + span(0x0A66, 0x0A6F) + span(0x0A59, 0x0A5C) + "\u0a5e\u0a75",
	},
	tamil: {
		locking: brahmic(unicode.Tamil, 0x0B80) + "\u0bd0\u0bd7" + span(0x0BF0, 0x0BF2) + "\u0bf9",
		shift:   dandas + span(0x0BE6, 0x0BEF) + span(0x0BF3, 0x0BF8) + "\u0bfa",
	},
	telugu: {
		locking: brahmic(unicode.Telugu, 0x0C00) + "\u0c55\u0c56" + span(0x0C60, 0x0C63),
		shift:   unused + unused + span(0x0C66, 0x0C6F) + "\u0c58\u0c59" + span(0x0C78, 0x0C7F),
	},
	urdu: {
		locking: "\u0627\u0622\u0628\u067b\u0680\u067e\u06a6\u062a\u06c2\u067f\u0679\u067d\u067a\u067c\u062b\u062c" +
			"\u0681\u0684\u0683\u0685\u0686\u0687\u062d\u062e\u062f\u068c\u0688\u0689\u068a\u068f\u068d\u0630" +
			"\u0631\u0691\u0693\u0699\u0632\u0696\u0698\u069a\u0633\u0634\u0635\u0636\u0637\u0638\u0639\u0641" +
			"\u0642\u06a9\u06aa\u06ab\u06af\u06b3\u06b1\u0644\u0645\u0646\u06ba\u06bb\u06bc\u0648\u06c4\u06d5" +
			"\u06c1\u06be\u0621\u06cc\u06d0\u06d2\u064d\u0650\u064f\u0657\u0654\u0655\u0651\u0653\u0656\u0670",
		shift: "\u0600\u0601" + span(0x06F0, 0x06F9) + span(0x060C, 0x0614) +
			"\u061b\u061f\u0640\u0652\u0658\u066b\u066c\u0672\u0673\u06cd\u06d4",
	},
}

// brahmic returns a script's letters and signs from its Unicode block. Like the tables, the
// blocks have the same sound in the same place, and leave a place empty where a script lacks it.
func brahmic(script *unicode.RangeTable, block rune) string {
	letters := []rune(span(block+0x01, block+0x03) + span(block+0x05, block+0x39) + span(block+0x3C, block+0x4D))
	for i, r := range letters {
		if !unicode.Is(script, r) {
			letters[i] = ' '
		}
	}
	return string(letters)
}

func span(first, last rune) string {
	var runes []rune
	for r := first; r <= last; r++ {
		runes = append(runes, r)
	}
	return string(runes)
}

// fill puts letters in the free places of a layout, and spaces in those that are left.
func fill(layout, letters string) []rune {
	table := []rune(layout)
	for _, letter := range letters {
		table[slices.Index(table, free)] = letter
	}
	for i, r := range table {
		if r == free {
			table[i] = ' '
		}
	}
	return table
}

func indianLocking(language byte) []rune {
	return fill(indianLockingLayout, indianLetters[language].locking)
}

func indianShift(language byte) map[byte]rune {
	table := make(map[byte]rune)
	for septet, r := range fill(indianShiftLayout, indianLetters[language].shift) {
		if r != ' ' {
			table[byte(septet)] = r
		}
	}
	return table
}
