### Model-translated from the English.

privacy_of_own_chat = Guardo nossa conversa e minhas notas até você apagá-las.
privacy_of_record = Guardo as mensagens que recebo aqui, com os nomes e ids dos autores, por { $days } { $days ->
        [one] dia
       *[other] dias
    }, e no máximo { $messages }. A conversa mais recente e o resumo dela ficam até a conversa recomeçar.
privacy_of_notes = Também faço notas para este chat, que ficam até serem removidas.
privacy_of_files = Imagens, arquivos recebidos e votos são guardados por { $days } { $days ->
        [one] dia
       *[other] dias
    }.
privacy_read_by_no_room = Nenhum grupo ou convidado pode consultar nada disso.
privacy_read_by_owner = Você e meu dono podem ler tudo.
privacy_read_by_members = Quem pode falar comigo aqui pode me perguntar por isso, e meu dono pode ler tudo.
privacy_read_by_server = Se todos neste servidor podem ler este canal, também podem me pedir as mensagens dele em outros canais.
privacy_of_models = Para escrever uma resposta, envio as últimas mensagens, com seus arquivos e o que consulto, para: { $providers }. Uma ferramenta que eu use, como uma busca na web, recebe o que eu escrever nela.
privacy_of_speech = A fala é transcrita ou gerada por: { $providers }.
privacy_of_search = Uma busca envia as linhas que compara para: { $providers }.
privacy_forget = /forget apaga nossa conversa.
privacy_forget_me = `/forget me` apaga suas mensagens, arquivos, votos e tarefas aqui, na hora e para sempre.

person_forgotten = Apaguei suas mensagens, arquivos, votos e tarefas aqui, minhas respostas a você e as notas que fiz para você. Não posso apagar o que o próprio chat mostra, o que outros repetiram ou eu contei a eles, o que foi lido a partir de outro chat, nem o que um provedor ou um backup guarda. A contagem dos tokens que você usou permanece.
person_not_forgotten = Apaguei suas mensagens, mas não todos os seus arquivos: { $why }. Avise meu dono, por favor.
