why_delivered = The platform has the answer.
why_sending = The answer is waiting for the platform to take it.
why_undelivered = The answer was not delivered: { $why }
why_not_addressed = It has no mention, reply, name or emoji that wakes me here (requireMention, wakeOn, mentionPatterns).
why_wake_on = wakeOn leaves out that way of addressing me.
why_bot = Another bot wrote it (allowBots, limits.botRounds).
why_only_context = A reaction, or an edit of a message that I have dealt with, is only context.
why_queued = Its turn is running, or waits behind another.
why_parked = No model can be reached, and I keep trying (limits.parkedMinutes).
why_awaiting_approval = It waits for the owner's approval.
why_access_withdrawn = Access was withdrawn while it waited.
why_held_back = The model chose silence, with NO_REPLY or HEARTBEAT_OK.
why_stopped = /stop, /new or /forget ended it.
why_command = It was carried out as a command.
why_private_mark = (private)
why_private = The details are private to the person whose agent this is.
why_set_aside = It crashed me three times.
nothing_heard = I have no record of a message here. If the platform kept it from me, `pinchbot doctor` says why.

why_outcome = { $outcome ->
        [delivered] delivered
        [sending] sending
        [waiting] waiting
        [not_allowed] not allowed
        [not_addressed] not addressed
        [over_limit] over limit
        [over_budget] over budget
        [command] command
        [held_back] held back
        [stopped] stopped
        [failed] failed
        [set_aside] set aside
       *[other] { $outcome }
    }
why_own_work = I did this by myself, and no one waited for an answer.
