### Model-translated from the English.

transcription_is_down = Der Dienst für die Spracherkennung ist überlastet oder ausgefallen
transcription_is_broken = Meine Spracherkennung funktioniert nicht
try_later_or_type = Versuch es später noch einmal, oder schreib es.
owner_knows_so_type = Ich habe meinem Besitzer Bescheid gegeben. Bitte schreib es vorerst.
how_to_set_up_hearing = Bitte schreib es. Mein Besitzer kann das mit `pinchbot onboard --only speech` einrichten.
voice_is_down = Ich konnte diese Antwort nicht sprechen: Der Dienst ist überlastet oder ausgefallen. Frag später noch einmal.
voice_is_broken = Ich konnte diese Antwort nicht sprechen: Meine Stimme funktioniert nicht. Ich habe meinem Besitzer Bescheid gegeben.

transcription_failed = Ich konnte eine Sprachnachricht nicht in Text umwandeln. { $explanation }
speaking_failed = Ich konnte eine Antwort nicht sprechen. { $explanation }
speech_cause = Die Ursache: { $cause }. { $remedy }

speech_wait = Versuch es später noch einmal. Wenn es anhält, prüfe das Netzwerk und die Adresse.
speech_add_credit = Lade Guthaben auf dieses Konto, oder erhöhe sein Limit.
speech_replace_key = Gib mit `pinchbot onboard --only speech` einen neuen Schlüssel ein.
speech_replace_model = Der letzte Tag dieses Modells bei seinem Anbieter ist der { $day }. Wähle mit `pinchbot onboard --only speech` ein anderes.
speech_check_service = Prüfe das Modell und die Adresse in `{ $setting }`. `pinchbot doctor` probiert sie aus.
speech_check_program = Prüfe den Befehl und sein Zeitlimit in `{ $setting }`. `pinchbot doctor` probiert ihn aus.
