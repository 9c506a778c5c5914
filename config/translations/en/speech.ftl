transcription_is_down = the service that transcribes is busy or down
transcription_is_broken = my transcription is not working
try_later_or_type = Try again later, or type it.
owner_knows_so_type = I have told my owner. Please type it for now.
how_to_set_up_hearing = Please type it. My owner can set that up with `pinchbot onboard --only speech`.
voice_is_down = I couldn't speak this answer: the service is busy or down. Ask again later.
voice_is_broken = I couldn't speak this answer: my voice is not working. I have told my owner.

transcription_failed = I couldn't transcribe a voice note. { $explanation }
speaking_failed = I couldn't speak an answer. { $explanation }
speech_cause = The cause: { $cause }. { $remedy }

speech_wait = Try again later. If it lasts, check the network and the address.
speech_add_credit = Add credit to that account, or raise its limit.
speech_replace_key = Give a new key to `pinchbot onboard --only speech`.
speech_replace_model = Its provider's last day for this model is { $day }. Choose another with `pinchbot onboard --only speech`.
speech_check_service = Check the model and the address in `{ $setting }`. `pinchbot doctor` tries them.
speech_check_program = Check the command and its time limit in `{ $setting }`. `pinchbot doctor` tries it.
