"""The numbers that decide which passages of a page are shown. They were chosen with `ops/bench passages`."""

# What a term of the question is worth, beside a word.
PAIR_WEIGHT = 0.2  # Two words in the question's order. More favours exact phrases over paraphrases.
CHARACTER_WEIGHT = 0.3  # One Chinese character. More finds abbreviations, and also unrelated words.
CHARACTER_PAIR_WEIGHT = 0.5  # Two in a row. Most words are pairs, but half of all pairs are not words.
IDENTIFIER_WEIGHT = 2.5  # A version, flag or code. More lets a passing mention beat the topic.
BEGINS_ALIKE = 0.4  # A word with the same beginning. More helps languages without a stemmer, and confuses English.
IN_PAGE_TITLE = 0.5  # A word of the page's title says which page was meant, and less about which part.
SUBJECT_WEIGHT = 0.2  # A version or name that the whole page is about. More lets it outweigh the question's topic.
SUBJECT_SHARE = 0.3  # A page is about a version or name that this share of its passages has, or that its title has.
PAIR_GAP = 6  # The characters that may lie inside a pair, as in "end of file". More pairs words that are unrelated.

# BM25.
SATURATION = 1.5  # More lets one repeated term beat several different ones.
LENGTH_PENALTY = 0.75  # More favours short passages, which match by chance less often but hold less.

# What is added to a passage's own score. More of each finds answers that do not repeat the question, and blurs others.
BLOCK_WEIGHT = 0.15  # Its paragraph, list or table.
SECTION_WEIGHT = 0.2  # Its section's text.
PARENT_WEIGHT = 1.3  # The text of the sections beside its own, such as a chapter of a law.
HEADING_WEIGHT = 0.4  # Its section's title.
OUTER_HEADING_WEIGHT = 0.4  # The titles above that.
AFTER_MATCH_WEIGHT = 0.4  # A match before it. An answer often follows the words that were asked for.
BEFORE_MATCH_WEIGHT = 0.25  # A match after it.
FADE = 0.35  # What is left of those two for each passage in between. More gives longer runs, and fewer of them.

# What a score is multiplied by.
INTRODUCTION, INTRODUCTION_CHARS = 1.4, 4000  # A page's start often sums it up. More crowds out the details.
WITHOUT_IDENTIFIER = 0.3  # It lacks the question's version or flag. Less hides what only describes it.
MERE_MENTION = 0.4  # It mentions an identifier that has a section of its own. Less hides later remarks on it.
TABLE_OF_CONTENTS = 0.15  # It matches many questions and answers none, unless it was mistaken for one.
MENU = 0.4  # Short lines without sentences. Less also hides real lists of names.
MENU_ENTRIES, MENU_ENTRY_CHARS = 4, 35  # The fewest lines of a menu, and their greatest mean length.

# Grades, as shares of the best passage's score. Higher ones give shorter replies that miss more.
STRONG = 0.7  # It may bring its section.
GOOD = 0.35  # It is counted if it is left out, and it is shown beside an exact answer.
WEAK = 0.05  # It is never shown, however good its section.

# When a match is called weak. More of each says so less often, and lets more misses pass for answers.
RARE_PASSAGES, RARE_SHARE = 4, 0.05  # A term is rare if no more passages have it than the greater of these.
MISSING_FOR_EACH_FOUND = 2  # With this many telling words missing for each that is there, even a rare one is weak.

# The share of the reply that one unit may take, for the best passage, a strong one and any other.
# More keeps answers whole, and leaves less room for the case that the best passage is the wrong one.
SECTION_SHARES = (0.6, 0.3, 0.0)
LIST_SHARES = (0.6, 0.3, 0.1)  # Also for tables and code.
PARAGRAPH_SHARES = (0.35, 0.12, 0.1)
NAMED_SECTION_START = 0.75  # For the start of a section that was asked for, if the whole does not fit.
NAMED = 0.6  # A section was asked for if its headings cover this much of the question. Less takes near misses for it.

# A manual, which has many short sections with titles, is ranked and shown by whole sections. Its neighbours say
# little about a section, and half a procedure is no answer. These were chosen with `ops/bench manuals`.
SECTIONS_OF_A_MANUAL = 40  # Fewer takes an article with a few headings for a manual.
SHORT_SECTION_CHARS, SHORT_SHARE_OF_A_MANUAL = 2500, 0.6  # This much of the text must be in sections this short.
TITLE_REPEATS = 3  # How often a word of the title counts again. More trusts titles over the text below them.
PASSAGE_IN_A_MANUAL = 0.2  # The section's best passage. More lets one sentence speak for a section on something else.
SECTION_SATURATION = 3  # As SATURATION. A section that repeats a word is about it.
NAMED_IN_A_MANUAL = 0.95  # As NAMED. It is stricter, because many of a manual's titles share words.
SHORT_SECTION_SHARE = 0.7  # Of the reply. A longer section is shown in parts.

# Sizes, in characters.
PASSAGE_CHARS = 300  # Shorter passages fill a reply more exactly, and each has fewer words to match.
SHORTEST_BLOCK = 60  # A shorter paragraph joins the next, as it is mostly a label for it.
LONGEST_JOINED_BLOCK = 4000  # A longer list is split, because it could never be shown whole.
CHARS_FOR_EACH_MISS = 250  # A reply is full after one miss for each of these. Less fills it with small, weak passages.

# The sentences of a search's hits. The best match of the query is worth 1. These were chosen with `ops/bench search`.
OPENING_WEIGHT = 0.5  # A text's first sentence. More trusts a page to answer at once, and less the query's words.
OPENING_CHARS = 200  # How far into a text that worth has halved.
AFTER_SENTENCE_WEIGHT = 0.25  # A match in the sentence before. More finds answers that begin with "It" or "She".
BEFORE_SENTENCE_WEIGHT = 0.1  # A match in the sentence after.
SENTENCE_CHARS = 250  # A sentence of this length counts half. Less favours scraps, and more long sentences.
UNSPACED_MATCH = 0.3  # The best match in Chinese, whose characters and pairs match by chance more often than words do.
RARITY_POWER = 0.5  # Of a word's rarity. Less prefers a sentence with many of the query's words to one with its rarest.
WITHOUT_MATCH = 0.1  # A hit that has none of the query's words. More gives it room that better hits could use.
RELEVANCE_POWER = 3  # Of a hit's rerank_score, as a share of the best. More starves the last hits.
# No public data has DeepSeek's snippets or summaries, so these are set by reason.
IN_SNIPPET = 1.5  # DeepSeek's own model chose it, so it goes before a sentence that merely has the query's words.
SNIPPET_CHARS, MOST_SNIPPET_PARTS = 400, 30  # A longer snippet is less of a choice, and counts for less.
IN_SUMMARY = 0.1  # A sentence of the page that DeepSeek also put into the summary.
