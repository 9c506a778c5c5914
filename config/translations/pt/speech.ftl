### Model-translated from the English.

transcription_is_down = o serviço de transcrição está sobrecarregado ou fora do ar
transcription_is_broken = minha transcrição não está funcionando
try_later_or_type = Tente mais tarde, ou escreva.
owner_knows_so_type = Já avisei meu dono. Por enquanto, escreva, por favor.
how_to_set_up_hearing = Escreva, por favor. Meu dono pode configurar isso com `pinchbot onboard --only speech`.
voice_is_down = Não consegui falar esta resposta: o serviço está sobrecarregado ou fora do ar. Peça de novo mais tarde.
voice_is_broken = Não consegui falar esta resposta: minha voz não está funcionando. Já avisei meu dono.

transcription_failed = Não consegui transcrever uma mensagem de voz. { $explanation }
speaking_failed = Não consegui falar uma resposta. { $explanation }
speech_cause = A causa: { $cause }. { $remedy }

speech_wait = Tente mais tarde. Se continuar, verifique a rede e o endereço.
speech_add_credit = Adicione crédito a essa conta, ou aumente o limite dela.
speech_replace_key = Informe uma nova chave com `pinchbot onboard --only speech`.
speech_replace_model = O último dia deste modelo no provedor é { $day }. Escolha outro com `pinchbot onboard --only speech`.
speech_check_service = Verifique o modelo e o endereço em `{ $setting }`. `pinchbot doctor` os testa.
speech_check_program = Verifique o comando e o limite de tempo dele em `{ $setting }`. `pinchbot doctor` o testa.
