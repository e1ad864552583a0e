#include "explorer.h"

const char *te_status_message(te_status status) {
    switch (status) {
    case TE_OK: return "No error.";
    case TE_NO_MEMORY: return "Out of memory.";
    case TE_BAD_ARGUMENT: return "The core was called with an impossible argument.";
    case TE_BAD_VOCABULARY: return "The vocabulary is damaged: an id or a length in it is out of range.";
    case TE_BAD_MERGE: return "The vocabulary is damaged: a merge does not spell the token it names.";
    case TE_TOO_LARGE: return "The text is too large: split it into parts under 2 GB.";
    case TE_FULL: return "An output buffer was too small.";
    }
    return "Unknown status.";
}
