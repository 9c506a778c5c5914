### Model-translated from the English.

set_aside = Tut mir leid, diese Nachricht bringt mich immer wieder zum Absturz, deshalb habe ich sie beiseitegelegt.
set_aside_in = Eine Nachricht in { $chat } hat mich dreimal zum Absturz gebracht, deshalb habe ich sie beiseitegelegt. In `pinchbot why` hat sie die Nummer { $id }.
unreadable_event = Ich konnte etwas von { $account } dreimal nicht annehmen und habe es übersprungen. Mehr steht im Log.
step_failed = Tut mir leid, bei mir ist etwas schiefgegangen, deshalb habe ich diese Nachricht beiseitegelegt.
message_given_up = An einer Nachricht bin ich immer wieder gescheitert und habe sie beiseitegelegt. In `pinchbot why` hat sie die Nummer { $id }: { $why }
part_given_up = An einer Nachricht an { $chat } bin ich immer wieder gescheitert und habe sie ungesendet beiseitegelegt: { $why }
job_given_up = Ich habe Auftrag { $id } pausiert, weil ich ihn nicht starten kann: { $why }
message_damaged = Tut mir leid, eine Nachricht dieses Chats wurde in meinem Speicher beschädigt, deshalb fehlt eine Antwort oder ist unvollständig.
rows_damaged = Diese Zeilen meiner Datenbank kann ich nicht lesen. Ich habe sie beiseitegelegt und mache ohne sie weiter: { $rows }. Mehr zeigt `pinchbot doctor`.
more_rows = und { $count } weitere
grant_damaged = Eine Zeile in `grants` ist eine deiner Entscheidungen darüber, wer oder was erlaubt ist, und sie gilt nicht mehr. Wenn du jemanden gesperrt hast, sperre die Person erneut.
a_message = eine Nachricht
parts_left_out = Das ist zu lang, deshalb { $count ->
        [one] wurde der letzte Teil
       *[other] wurden die letzten { $count } Teile
    } nicht gesendet.
too_many_reminders = Eine Person kann { $max } { $max ->
        [one] Erinnerung
       *[other] Erinnerungen
    } am Tag bekommen, ihre übrigen entfallen also bis morgen.
store_failing = Ich kann nicht in meine Datenbank schreiben und nehme deshalb keine Nachrichten an. Sobald es wieder geht, mache ich von selbst weiter: { $why }
config_refused = Die Konfiguration hat sich geändert, und ich behalte die letzte, die funktioniert hat: { $why }
config_taken_back = Die neue Konfiguration hat nicht funktioniert, deshalb habe ich die alte wiederhergestellt: { $why }
barred = Ich kann über { $account } nicht an { $chat } senden: { $why }. Was dafür bestimmt war, wird verworfen.
no_thread = Ich kann in { $chat } keine Threads öffnen und antworte deshalb im Kanal: { $why }.

token_in_config_refused = { $account } hat das Bot-Token in { $file } abgelehnt. Ein neues bekommst du { $source }.
token_refused = { $account } hat das Bot-Token abgelehnt. Ein neues bekommst du { $source }. Setze dann { $variable } in der Umgebung oder in { $file }.
account_stopped = { $account } läuft nicht mehr: { $why }
