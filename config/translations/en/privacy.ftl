privacy_of_own_chat = I keep our conversation and my notes until you erase them.
privacy_of_record = I keep the messages that I hear here, with their authors' names and ids, for { $days } { $days ->
        [one] day
       *[other] days
    }, and { $messages } at most. The latest talk and a summary of it stay until the conversation starts afresh.
privacy_of_notes = I also take notes for this chat, which stay until they are removed.
privacy_of_files = Pictures, received files and votes are kept for { $days } { $days ->
        [one] day
       *[other] days
    }.
privacy_read_by_no_room = No group or guest can look any of it up.
privacy_read_by_owner = You and my owner can read all of it.
privacy_read_by_members = Anyone who can talk to me here can ask me for it, and my owner can read all of it.
privacy_read_by_server = If everyone on this server can read this channel, they can ask me for its messages in other channels too.
privacy_of_models = To write an answer I send the latest messages, with their files and what I look up, to: { $providers }. A tool that I use, such as a web search, gets what I put into it.
privacy_of_speech = Speech is heard or spoken by: { $providers }.
privacy_of_search = A search sends the lines that it compares to: { $providers }.
privacy_forget = /forget erases our conversation.
privacy_forget_me = `/forget me` erases your messages, files, votes and jobs here, at once and for good.

person_forgotten = I have erased your messages, files, votes and jobs here, my answers to you, and the notes that I took for you. I cannot erase what the chat itself shows, what others repeated or I told them, what was read from another chat, or what a provider or a backup holds. A count of the tokens that you used stays.
person_not_forgotten = I have erased your messages, but not all of your files: { $why }. Please tell my owner.
