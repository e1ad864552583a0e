"""The vocabularies' colours, in the window and in exported pages."""

LIGHT_SERIES = ("#2f74d0", "#e08a1e", "#1f9e78", "#c8609f", "#7d62c9", "#c9502a", "#56b0dd", "#7c8794")
DARK_SERIES = ("#6ea8fe", "#f0a94b", "#4cc9a0", "#e58fc3", "#a995ec", "#f08060", "#8fd3f4", "#a3adba")
