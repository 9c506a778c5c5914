### Model-translated from the English.

claimed = Ich gehöre jetzt dir. Um mich in einer Gruppe zu nutzen, füge mich hinzu und sende dort /allow.
pairing_code = Ich spreche nur mit Leuten, die mein Besitzer zugelassen hat. Dein Kopplungscode ist `{ $code }` und gilt eine Stunde. Deine ID ist `{ $person }`.
claim_hint = {" "}Wenn dieser Bot dir gehört, sende den Besitzercode, den er beim Start ausgegeben hat.
paired = Du bist zugelassen. Was möchtest du sagen?
grant_usage = In einer Gruppe lässt /allow alle dort zu und `/allow server` den ganzen Server. `/allow ID` lässt eine Person oder einen Chat per ID zu. /deny geht genauso, oder als Antwort auf jemanden.
room_allowed = Hier können jetzt alle mit mir sprechen.
room_denied = Hier kann jetzt niemand mehr mit mir sprechen.
server_allowed = Auf diesem Server können jetzt alle mit mir sprechen.
server_denied = Auf diesem Server kann jetzt niemand mehr mit mir sprechen.
id_allowed = { $who } ist zugelassen.
id_allowed_in_groups = { $who } ist zugelassen. Für Direktchats gilt weiter dmPolicy aus der Konfiguration.
id_denied = { $who } ist gesperrt. `/allow { $id }` macht das rückgängig.
off_in_config = Die Konfiguration hält mich mit `{ $setting }` von hier fern.
owner_stays = Das ist deine eigene ID, und ein Besitzer ist immer zugelassen.
only_in_private = Schick mir das in unserem Direktchat.

yes_button = Erlauben
no_button = Ablehnen
no_such_code = Dieser Code ist unbekannt oder abgelaufen.
too_many_requests = Viele Leute oder Gruppen warten auf Zulassung, deshalb frage ich nicht nach weiteren. /approve listet sie auf.
ask_about_person = { $who } möchte mit mir sprechen. Zulassen?
ask_about_room = Ich bleibe in { $room } still. Dürfen mich dort alle nutzen?
ask_about_edit = Gruppen können diese Datei lesen. Soll ich { $change } vornehmen?
ask_about_tasks = Nach dieser Datei handle ich selbstständig, und ich habe gerade fremden Text gelesen. Soll ich { $change } vornehmen?
lapsed = Die Anfrage ({ $what }) ist verfallen, weil ich danach meine Dateien geändert habe. Nichts wurde ausgeführt.
answered_before = Das wurde schon früher entschieden, also hat sich jetzt nichts geändert. { $outcome }
how_to_reverse = `/allow { $id }` und `/deny { $id }` funktionieren weiterhin.
ask_about_relay = Andere werden davon erfahren. Soll ich { $what } senden?
message_for = die Nachricht an { $chat }
how_to_answer = `/approve { $code }` oder `/approve { $code } deny`
change_to = die Änderung an { $file }
allowed = Erlaubt: { $what }.
denied = Abgelehnt: { $what }.
could_not = Ich konnte { $what } nicht ausführen: { $why }.
nothing_to_approve = Nichts wartet auf deine Zustimmung.
how_to_approve = Antworte mit `/approve CODE` oder `/approve CODE deny`:
