### Model-translated from the English.

privacy_of_own_chat = Ich behalte unser Gespräch und meine Notizen, bis du sie löschst.
privacy_of_record = Nachrichten, die ich hier erhalte, behalte ich mit Namen und IDs ihrer Verfasser { $days } { $days ->
        [one] Tag
       *[other] Tage
    } lang, und höchstens { $messages }. Das letzte Gespräch und seine Zusammenfassung bleiben, bis das Gespräch neu beginnt.
privacy_of_notes = Außerdem mache ich Notizen für diesen Chat. Sie bleiben, bis sie entfernt werden.
privacy_of_files = Bilder, empfangene Dateien und Stimmen in Umfragen bleiben { $days } { $days ->
        [one] Tag
       *[other] Tage
    } lang gespeichert.
privacy_read_by_no_room = Keine Gruppe und kein Gast kann etwas davon nachschlagen.
privacy_read_by_owner = Du und mein Besitzer könnt alles davon lesen.
privacy_read_by_members = Wer hier mit mir sprechen darf, kann mich danach fragen, und mein Besitzer kann alles lesen.
privacy_read_by_server = Wenn alle auf diesem Server diesen Kanal lesen dürfen, können sie mich auch in anderen Kanälen nach seinen Nachrichten fragen.
privacy_of_models = Für eine Antwort sende ich die letzten Nachrichten, ihre Dateien und was ich nachschlage an: { $providers }. Ein Werkzeug, das ich nutze, etwa eine Websuche, bekommt, was ich dort eingebe.
privacy_of_speech = Sprache wird erkannt oder erzeugt von: { $providers }.
privacy_of_search = Eine Suche sendet die Zeilen, die sie vergleicht, an: { $providers }.
privacy_forget = /forget löscht unser Gespräch.
privacy_forget_me = `/forget me` löscht hier deine Nachrichten, Dateien, Stimmen und Aufträge, sofort und endgültig.

person_forgotten = Ich habe hier deine Nachrichten, Dateien, Stimmen und Aufträge gelöscht, ebenso meine Antworten an dich und die Notizen, die ich für dich gemacht habe. Nicht löschen kann ich, was der Chat selbst zeigt, was andere wiederholt haben oder ich ihnen gesagt habe, was aus einem anderen Chat gelesen wurde und was bei einem Anbieter oder in einer Sicherung liegt. Die Zahl der Tokens, die du verbraucht hast, bleibt.
person_not_forgotten = Ich habe deine Nachrichten gelöscht, aber nicht alle deine Dateien: { $why }. Bitte sag es meinem Besitzer.
