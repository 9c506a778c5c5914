### Model-translated from the English.

hello_from = Hallo, ich bin { $name }. Wie kann ich helfen?
hello = Hallo. Wie kann ich helfen?
fresh = Wir fangen neu an, mit `{ $model }`.
stopped = Gestoppt.
nothing_to_stop = Von dir läuft gerade nichts.
no_subagents = Es läuft kein Subagent.
subagents_usage = So ein Subagent von dir läuft nicht. Nutze `/subagents`, `/subagents stop NUMMER` oder `/subagents steer NUMMER TEXT`.
steered = Weitergegeben.
not_a_command = Pinchbot kennt `/{ $name }` nicht. /help listet die Befehle auf.
skills_heading = Skills:
no_such_skill = Diesen Skill gibt es hier nicht. /help listet sie auf.

setting_is = `/{ $name }` ist jetzt `{ $value }`.
setting_usage = `/{ $name }` ist `{ $value }`. Möglich sind { $choices }.
only_in_groups = Das ist eine Einstellung für Gruppen.
models_heading = Wähle mit `/model NUMMER`, oder geh mit `/model default` zurück:
model_in_use = Dieser Chat nutzt `{ $model }`.
models_are_listed_in_private = Dieser Chat nutzt `{ $model }`. Ändere das mit `/model NAME`. /models in unserem Direktchat zeigt die Auswahl.
model_not_allowed = Dieses Modell steht nicht auf der Liste für diesen Chat.
model_not_listed = Dieses Modell steht nicht auf der Liste. /models zeigt sie.

forget_room = Das löscht endgültig alles, was ich von diesem Chat habe: Verlauf, Gedächtnis, Dateien, Aufträge, Anfragen zur Zustimmung und ungesendete Antworten. Sende innerhalb von fünf Minuten `/forget yes`, um fortzufahren.
forget_private = Das löscht endgültig: den Verlauf unseres Chats, seine Bilder, die Dateien in `received/`, Canvas-Seiten, Anfragen zur Zustimmung, ungesendete Antworten, das Protokoll früherer Aufträge und die früheren Versionen meiner Dateien, sodass sich keine bisherige Änderung mehr rückgängig machen lässt. MEMORY.md, die Tagesnotizen, der übrige Arbeitsbereich und geplante Aufträge bleiben. Sende innerhalb von fünf Minuten `/forget yes`, um fortzufahren.
not_forgotten = Ich konnte nicht alles löschen: { $why }. Sende /forget, um es erneut zu versuchen.
forgotten = Vergessen.

status_model = Modell: `{ $model }`, Denkstufe { $thinking }
status_context = Kontext: etwa { $used } von { $window } Tokens, mit { $messages } { $messages ->
        [one] Nachricht
       *[other] Nachrichten
    }
status_queue = Wartend: { $waiting }, Warteschlangenmodus { $mode }
status_no_jobs = Aufträge: keine
status_jobs = Aufträge: { $all }, davon { $in_rooms } aus anderen Chats. Frag mich nach der Liste, oder führe `{ $command }` aus.
status_private = Dieser Chat ist privat: Hier habe ich alle meine Dateien.
status_shared = Dieser Chat ist geteilt: Hier habe ich keine private Datei.
skills_left_out = { $count } { $count ->
        [one] Skill passt
       *[other] Skills passen
    } nicht in den Prompt.
context_heading = Wofür das Fenster von { $window } Tokens ungefähr gebraucht wird:

usage_here = Dieser Chat
usage_everywhere = Alle Chats
usage_today = heute
usage_month = 30 Tage
usage_calls = { $calls } { $calls ->
        [one] Aufruf
       *[other] Aufrufe
    }

you_are = Du bist `{ $id }`
in_chat = im Chat `{ $id }`
in_thread = Thread `{ $id }`
on_server = auf dem Server `{ $id }`
comma = ,{" "}
full_stop = .

context_instructions = Anweisungen
context_tools = Werkzeuge
context_not_whole = { $file } (unvollständig)
context_conversation = Gespräch
context_free = frei bis zur Verdichtung

usage_by_model = Heute, nach Modell
usage_by_cause = Heute, nach Anlass
usage_by_chat = Heute, nach Chat

usage_cause = { $cause ->
        [chat] Chat
        [compaction] Verdichtung
        [boot] Start
        [heartbeat] regelmäßige Prüfung
        [job] Auftrag
        [subagent] Subagent
        [upkeep] Gedächtnispflege
        [webhook] Webhook
       *[other] { $cause }
    }
