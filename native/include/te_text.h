/* Finding, rewriting and cutting text before the model sees it. Part of explorer.h. */
