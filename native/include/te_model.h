/* Models: from pieces to tokens. Part of explorer.h. */
