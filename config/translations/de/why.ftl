### Model-translated from the English.

why_delivered = Die Plattform hat die Antwort.
why_sending = Die Antwort wartet darauf, dass die Plattform sie annimmt.
why_undelivered = Die Antwort wurde nicht zugestellt: { $why }
why_not_addressed = Sie enthält keine Erwähnung, keine Antwort, keinen Namen und kein Emoji, auf die ich hier höre (requireMention, wakeOn, mentionPatterns).
why_wake_on = wakeOn schließt diese Art der Ansprache aus.
why_bot = Ein anderer Bot hat sie geschrieben (allowBots, limits.botRounds).
why_only_context = Eine Reaktion oder die Bearbeitung einer erledigten Nachricht ist nur Kontext.
why_queued = Sie wird bearbeitet oder wartet hinter einer anderen.
why_parked = Kein Modell ist erreichbar, und ich versuche es weiter (limits.parkedMinutes).
why_awaiting_approval = Sie wartet auf die Zustimmung des Besitzers.
why_access_withdrawn = Der Zugang wurde entzogen, während sie wartete.
why_held_back = Das Modell hat sich mit NO_REPLY oder HEARTBEAT_OK für Schweigen entschieden.
why_stopped = /stop, /new oder /forget hat sie beendet.
why_command = Sie wurde als Befehl ausgeführt.
why_private_mark = (privat)
why_private = Die Einzelheiten gehen nur die Person etwas an, der dieser Agent gehört.
why_set_aside = Sie hat mich dreimal zum Absturz gebracht.
nothing_heard = Ich habe hier keine Nachricht verzeichnet. Falls die Plattform sie mir vorenthalten hat, sagt `pinchbot doctor`, warum.

why_outcome = { $outcome ->
        [delivered] zugestellt
        [sending] wird gesendet
        [waiting] wartet
        [not_allowed] nicht zugelassen
        [not_addressed] nicht an mich
        [over_limit] über dem Limit
        [over_budget] über dem Budget
        [command] Befehl
        [held_back] zurückgehalten
        [stopped] gestoppt
        [failed] fehlgeschlagen
        [set_aside] beiseitegelegt
       *[other] { $outcome }
    }
why_own_work = Das habe ich von selbst getan, und niemand hat auf eine Antwort gewartet.
