### Model-translated from the English.

queue_full = Hier { $max ->
        [one] wartet { $max } Nachricht
       *[other] warten { $max } Nachrichten
    }, deshalb überspringe ich neue, bis ich aufgeholt habe.
too_fast = Das ist mehr als { $max } { $max ->
        [one] Anfrage
       *[other] Anfragen
    } in einer Minute. Bitte warte kurz und frag dann noch einmal.
too_many_steps = Ich habe nach { $max } { $max ->
        [one] Schritt
       *[other] Schritten
    } aufgehört, ohne fertig zu sein. Sag mir, ob ich weitermachen soll.
going_in_circles = Ich habe immer dieselben Schritte wiederholt und deshalb aufgehört. Sag mir, wie es weitergehen soll.
calls_cut_short = Meine Schritte gingen immer wieder über die Grenze des Modells für eine Antwort, deshalb habe ich aufgehört. Bitte um weniger auf einmal.
cut_short = *(An der Grenze des Modells für eine Antwort abgeschnitten.)*
parked = Ich erreiche mein Modell gerade nicht, versuche es aber weiter und antworte, sobald es wieder da ist.
no_answer = Tut mir leid, ich habe von meinem Modell keine Antwort bekommen.
it_said = { $model } { $diagnosis }. Es meldete: { $detail }
file_cut = `{ $name }` ist zu lang für den Prompt, deshalb fehlt die Mitte.
file_unreadable = `{ $name }` fehlt im Prompt: { $why }.
room_memory_refused = Der Anbieter meines Modells lehnt die Notizen dieses Chats ab, deshalb mache ich ohne ROOM.md weiter.
history_refused = Der Anbieter meines Modells lehnt unser bisheriges Gespräch ab, deshalb mache ich ohne es weiter.
changed_itself = Ich habe `{ $file }` geändert. `pinchbot workspace undo { $revision }` macht das rückgängig.
renamed = Ich heiße jetzt { $name }. `pinchbot workspace undo { $revision }` macht das rückgängig.
wakes_on = In Gruppen höre ich jetzt auf: { $words }
compacted = Ich habe das Gespräch von etwa { $before } Tokens auf { $after } verdichtet.
job_paused = Ich habe Auftrag { $id } pausiert, der { $failures }-mal in Folge fehlgeschlagen ist: { $why }. `pinchbot cron update { $id } --enabled true` setzt ihn fort.
reminder_is_late = *(Das kommt verspätet. Fällig war es: { $due }.)*
private_reminder_refused = Deine Erinnerung ist fällig, aber ich kann dir nicht privat schreiben. Schick mir eine Direktnachricht, damit es nächstes Mal klappt.
heartbeat_failed = Eine regelmäßige Prüfung ist fehlgeschlagen, deshalb versuche ich es seltener, bis eine gelingt. { $why }
listening_rests = Die Hälfte des heutigen Budgets ist verbraucht, deshalb antworte ich bis morgen nur, wenn man mich anspricht.
timed_out = Die Zeit ist abgelaufen.
nothing_to_compact = Es gibt noch nichts zu verdichten.
not_compacted = Ich habe keine Zusammenfassung bekommen, das Gespräch bleibt also, wie es war.
tokens_used = { $input } Tokens Eingabe ({ $cached } aus dem Cache), { $output } Ausgabe

speaker_user = Nutzer
speaker_me = Ich

guest_budget_spent = Du hast dein heutiges Budget verbraucht. Morgen beginnt es neu.
chat_budget_spent = Das heutige Budget für diesen Chat ist verbraucht. Morgen beginnt es neu.
unattended_budget_spent = Aufträge, regelmäßige Prüfungen und Subagenten haben ihr Tagesbudget verbraucht und ruhen bis morgen. `pinchbot usage` zeigt, wofür, und `unattended` in `limits.dailyTokens` oder `limits.dailyDollars` legt es fest.
owner_budget_spent = Dein Tagesbudget ist verbraucht. Morgen beginnt es neu, oder erhöhe `owner` in `limits.dailyTokens` oder `limits.dailyDollars`.
guests_refused = Gäste in { $chat } werden für heute abgewiesen: Das Tagesbudget `{ $key }` in `limits` ist verbraucht.

model_bad_key = hat den API-Schlüssel abgelehnt, setze also einen neuen und starte mich neu
model_no_credit = hat kein Guthaben mehr oder sein Ausgabenlimit überschritten
model_overflow = fasst den Prompt nicht; setze `agents.defaults.contextTokens` auf die Größe seines Fensters
model_out_of_reach = blieb unerreichbar, deshalb habe ich diese Nachricht aufgegeben
model_output_limit = hat seine Grenze für eine Antwort erreicht, bevor es eine hatte; eine niedrigere Stufe bei /think oder ein höheres `maxTokens` für dieses Modell kann helfen
model_gave_nothing = hat nicht geantwortet; wenn das so bleibt, kann /new helfen
