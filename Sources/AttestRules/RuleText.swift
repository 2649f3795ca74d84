/// What a rule demands, what is at stake, and how a server meets it.
package struct RuleText: Sendable {
    package let demand: String
    package let why: String
    package let fix: String

    fileprivate init(_ demand: String, _ why: String, _ fix: String) {
        (self.demand, self.why, self.fix) = (demand, why, fix)
    }
}

extension Rule {
    package var text: RuleText {
        switch self {
        case .g1:
            RuleText(
                "Whatever the input, the server stays up and answers without a 5xx. It refuses malformed JSON, missing fields and fields of the wrong type. It may close the connection on invalid HTTP or on input past a limit, and may answer invalid HTTP with a 5xx.",
                "An unhandled error is a path that nobody designed, and a cheap denial of service.",
                "Check presence, type and length before use, and turn every parser error into a 4xx.")
        case .g2:
            RuleText(
                "All identifiers work, `__proto__` and `constructor` included. They are compared in full and by case, and different combinations of them never share state.",
                "Identifiers that collide let one user read or overwrite another's state.",
                "Use a real map or case-sensitive columns, and keep the parts of a compound key apart.")
        case .g3:
            RuleText(
                "A malformed identifier is refused.",
                "A `|` inside a field could move a boundary in a signed string.",
                "Match every identifier, from start to end, against [A-Za-z0-9_-]{1,128}.")
        case .g4:
            RuleText(
                "A body of more than 64 KiB is refused; one of 64 KiB or less is never refused for its size.",
                "Unbounded bodies exhaust memory, and too low a bound refuses honest requests.",
                "Count the bytes as they arrive, chunked or not, and stop after 65,536.")
        case .g5:
            RuleText(
                "Replies never contain a stored secret, or the device token of another install.",
                "A reply that quotes stored state hands it to whoever asks.",
                "Answer with fixed reasons and counts only.")
        case .g6:
            RuleText(
                "A guard applies to every request that its handler gets, however the path or the method is spelled. Nothing unsigned, in the query, a header or the body, replaces a signed value or turns a check off.",
                "A check that a forger can go round, or switch off, protects nothing.",
                "Attach each guard to its handler, and give the handler only the values that the guard verified.")
        case .a1:
            RuleText(
                "An enrolment uses a challenge that this server issued, within its lifetime, and that no accepted enrolment has used, concurrent ones included. A spent challenge is never issued again, and no two callers get the same one.",
                "Otherwise a recorded attestation can be enrolled at will.",
                "Store each random challenge with its time, and delete it in the transaction that enrols the key.")
        case .a2:
            RuleText(
                "The challenge was issued to the deviceID that enrols.",
                "A challenge that floats between devices can be spent by someone else.",
                "Store the deviceID with the challenge, and compare it.")
        case .a3:
            RuleText(
                "The second `x5c` certificate signed the first, the configured root signed the second, and both are valid now. No other root counts, whatever it is called or wherever it comes from.",
                "The chain is the only proof that the key lives in Apple hardware.",
                "Validate the chain, dates too, against a store that holds the App Attest root alone.")
        case .a4:
            RuleText(
                "The second certificate is a CA.",
                "Otherwise the holder of any certificate under the root can issue leaves.",
                "Require basic constraints with CA set on the intermediate.")
        case .a5:
            RuleText(
                "All 32 bytes of the leaf's nonce extension equal SHA-256(authData ‖ clientDataHash).",
                "The nonce alone ties the certificate to this challenge and this authData.",
                "Require extension 1.2.840.113635.100.8.2, and compare its whole value.")
        case .a6:
            RuleText(
                "The keyID, the credential ID and the SHA-256 of the leaf's uncompressed P-256 point are the same.",
                "Otherwise a key can be stored under another key's name.",
                "Hash the leaf's 65-byte point, and compare both IDs with it in full.")
        case .a7:
            RuleText(
                "An attestation's RP ID hash is the SHA-256 of the App ID.",
                "Apple attests any developer's app; only this hash says that it is yours.",
                "Compare the first 32 bytes of authData with SHA-256(teamID.bundleID).")
        case .a8:
            RuleText(
                "An attestation's counter is 0.",
                "A fresh key has signed nothing.",
                "Read all four bytes, unsigned, and require 0.")
        case .a9:
            RuleText(
                "All 16 bytes of the aaguid are those of the configured environment.",
                "Keys from the development environment must not open production.",
                "Compare 16 bytes: `appattestdevelop`, or `appattest` and seven zero bytes.")
        case .a10:
            RuleText(
                "`fmt` is `apple-appattest`, the COSE key equals the leaf's, no map has a key twice, and nothing follows the object.",
                "Two parsers that read one object differently can be played against each other.",
                "Decode strictly, and take the public key from the leaf.")
        case .a11:
            RuleText(
                "Every attestation that a real device can send is accepted.",
                "Refusing one locks real users out, often on the day of an OS release.",
                "Allow an extensions map after the COSE key, keep leading zeros, and read key IDs as standard base64. `attestcheck mint` makes such objects."
            )
        case .a12:
            RuleText(
                "A key that one deviceID or login enrolled is refused for another, and enrolling again never lowers a counter.",
                "A reset counter makes recorded assertions valid again.",
                "Make the keyID unique, and leave an existing row alone.")
        case .a13:
            RuleText(
                "A refused enrolment stores no usable key, and neither it nor the request for its challenge does harm to an enrolled install.",
                "State that is written before the last check survives the refusal.",
                "Write only after every check has passed.")
        case .a14:
            RuleText(
                "Where a server declares allowed validation categories or bundle versions, it refuses objects that carry another, and accepts those that carry none.",
                "The category tells an App Store build from a re-signed one, but only OS 27 and later send it.",
                "Read the category as four little-endian bytes, in attestations and assertions, when it is there.")
        case .a15:
            RuleText(
                "Where a server declares that it verifies receipts, the receipt chains to the receipt root, names this App ID and this leaf, and was made within five minutes of now, either way.",
                "The nonce does not cover the receipt, so anyone can swap it.",
                "Verify the CMS signature under Apple Root CA - G3, then compare fields 2, 3 and 12.")
        case .a16:
            RuleText(
                "An attestation from a Mac is accepted only with the access policy that Apple publishes, in the leaf's extension 1.2.840.113635.100.8.6.",
                "That policy says that the key was made with System Integrity Protection and Full Security on.",
                "Where extension 1.2.840.113635.100.8.7 names the platform macosx, compare the policy byte for byte. iPhones have another."
            )
        case .a17:
            RuleText(
                "A server whose App Attest root is unset or empty does not start, or enrols nobody under a root that it was not given.",
                "Otherwise one lost setting lets every fake device in, and nothing shows it.",
                "Load the root at start-up, and exit if there is none.")
        case .a18:
            RuleText(
                "Neither an enrolment that is sent again nor another spelling of a key ID makes a spent assertion good again.",
                "Otherwise whoever has recorded a device's enrolment and requests can play those requests again.",
                "Store an install under its key ID's bytes, and never write the counter of one that is already enrolled."
            )
        case .s1:
            RuleText(
                "Every protected route refuses a request that lacks any of the signing headers. No bearer token or other credential replaces them.",
                "One open route or fallback undoes App Attest for all.",
                "Put one middleware before every route, require each header, and delete the old bearer path.")
        case .s2:
            RuleText(
                "The install is enrolled, and the signature verifies under its key over the clientData that the server builds from the request.",
                "This is the proof that the enrolled device sent this very request.",
                "Look up the deviceID and keyID together, rebuild clientData, and treat any error as a refusal.")
        case .s3:
            RuleText(
                "An assertion's RP ID hash is the SHA-256 of the App ID.",
                "It shows that the assertion was made for this app.",
                "Compare the first 32 bytes of authenticatorData with SHA-256(teamID.bundleID).")
        case .s4:
            RuleText(
                "The counter, an unsigned 32-bit number, exceeds the install's stored counter and replaces it. It may skip values, and each install has its own.",
                "The counter is what stops a replayed or cloned assertion.",
                "Store the counter for each key, and update it only where the stored one is smaller.")
        case .s5:
            RuleText(
                "The signed body hash is that of the bytes received, whatever the JSON's spacing or order.",
                "Otherwise a signature for one body authorises any other.",
                "Hash the raw bytes before parsing them, on every method, and compare the whole hash.")
        case .s6:
            RuleText(
                "A signed request's timestamp is decimal Unix seconds, and fresh.",
                "A request without an expiry can be held back and sent at any time.",
                "Require digits only, then require |now - timestamp| <= the window.")
        case .s7:
            RuleText(
                "The install has not used the nonce on any route. A nonce stays spent while the timestamp that came with it is fresh.",
                "A nonce that works twice allows a replay.",
                "Keep each nonce, by install, until its own timestamp plus the window.")
        case .s8:
            RuleText(
                "A request that breaks S1, S2 or S5 changes no counter, nonce or registration, and sends no push. One that keeps S1 to S7 spends its counter and nonce, even if its route then refuses it.",
                "Otherwise a stranger can lock an install out, or replay a refused request later.",
                "Verify, then commit the counter and nonce, then run the route.")
        case .s9:
            RuleText(
                "Among concurrent requests that share a counter or a nonce, no more than one is accepted.",
                "A gap between check and write lets a replay in.",
                "Check and write in one conditional update or transaction.")
        case .s10:
            RuleText(
                "Every assertion that a real device can send is accepted.",
                "Refusing one locks real users out, all of them or at random.",
                "Verify ECDSA-SHA256 with the nonce as the message, allow any DER signature, ignore the flags, and allow an extensions map after byte 37."
            )
        case .s11:
            RuleText(
                "The signature is DER, over the nonce as a message. No map has a key twice, and nothing follows the object.",
                "Forms that no device makes only widen what a forger may try.",
                "Verify in one way, with no fallback, and decode strictly.")
        case .s12:
            RuleText(
                "Concurrent requests of different installs do not mix. Afterwards each has its own key and counter, and its key opens nothing under another's name.",
                "Two honest requests at one moment would give one user the other's account.",
                "Keep what a request has loaded in that request's own variables, and write only the columns that it changes."
            )
        case .k1:
            RuleText(
                "A route refuses a credential that is missing, empty, changed, cut short or never issued. A JWT is refused with `alg: none`, with its signature removed, with its claims changed, and under a key that it brings along or that anyone would guess.",
                "One route that forgets its guard is open to everyone, however well the token was earned.",
                "Check the credential in middleware that every route has by default. Verify a JWT under one fixed algorithm."
            )
        case .k2:
            RuleText(
                "A refused request is granted nothing that works.",
                "A forger reads the whole reply, whatever its status.",
                "Issue a token, ticket or cookie only after every check has passed.")
        case .k3:
            RuleText(
                "A credential opens only the room, game or address for which it was granted.",
                "Anyone can make a room of their own, and so get a valid ticket.",
                "Store or sign the room or game with the credential, and compare it with the one in the request.")
        case .k4:
            RuleText(
                "A credential that the profile declares `once` works once, even under concurrent use. With `until-next`, it is refused once its successor has been used.",
                "Tickets travel in URLs, which end up in logs.",
                "Delete the credential in the same statement that finds it.")
        case .k5:
            RuleText(
                "From a second after a route that `revokes` it, a credential opens nothing and buys no other.",
                "Logging out is what a user does about a lost phone or a stolen token.",
                "End the session on the server, with its refresh tokens, and look it up on every request.")
        case .k6:
            RuleText(
                "Unless a route is `shared`, one install cannot read, change, delete or revoke what belongs to another.",
                "IDs turn up in links, logs and screenshots, and many can be counted through.",
                "Find each object by its ID and its owner together.")
        case .k7:
            RuleText(
                "A request is refused if its assertion is one install's and its credential is another's.",
                "Otherwise a stolen token works from any real device.",
                "Store or sign the key ID with the credential, and compare it with the assertion's.")
        case .k8:
            RuleText(
                "Within a second of the revocation of the credential that opened it, a socket stops hearing and being heard.",
                "A socket can stay open for days after its user has logged out.",
                "Keep each socket with its session, and close it when that ends.")
        case .p1:
            RuleText(
                "A credID keeps its first secret, even in a race. That secret is accepted again; any other is refused.",
                "Whoever can replace the secret owns the game.",
                "Insert only if absent, then compare the whole stored secret.")
        case .p2:
            RuleText(
                "A publish with a credID needs that credID to be registered, and a signature that is right in full for the stored secret and this request. A refused publish sends and registers nothing.",
                "Without it any enrolled install can push to any game.",
                "Require the game and the header, compare the whole MAC in constant time, and only then send.")
        case .p3:
            RuleText(
                "A publish reaches the addresses that it names, in its own scope, and no others.",
                "Otherwise one game's secret reaches the players of every game.",
                "Look up every address by (credID, address), with the account scope as a scope of its own.")
        case .p4:
            RuleText(
                "An accepted publish reaches every install that holds a named address, the sender included, once for each distinct environment and token that D4 has not silenced.",
                "Players miss their turn, or are told twice.",
                "Collect the holders of all addresses, then deduplicate by environment and token.")
        case .p5:
            RuleText(
                "`accountJoined` and `accountSeen` need no game signature when they have no credID.",
                "An account's devices must be able to wake each other before any game exists.",
                "Ask for a game signature only when there is a credID.")
        case .p6:
            RuleText(
                "Any other kind needs a credID. A credID that is present but empty or null is refused, in every place.",
                "Otherwise a visible alert can be sent with no game secret.",
                "Allow exactly the two account kinds, and tell an absent credID from an empty one.")
        case .p7:
            RuleText(
                "Unregistering removes the caller's named addresses, in the named scopes, and nothing more. No call changes the token or addresses of another install, even one with the same deviceID.",
                "Otherwise one install can silence or redirect another.",
                "Key tokens and addresses by install, and delete by install, scope and address.")
        case .p8:
            RuleText(
                "A game secret must be 32 bytes, and not one byte repeated.",
                "A failed random generator yields a secret that anyone can guess.",
                "Decode the secret, then check its length and that its bytes differ.")
        case .e1:
            RuleText(
                "`environment` is `sandbox` or `production`, exactly. Anything else is refused, and there is no default.",
                "A guessed environment loses pushes without an error.",
                "Compare with the two strings, and refuse the rest.")
        case .e2:
            RuleText(
                "A push goes only to the APNs host of the environment that its install registered last, with the token that it registered last.",
                "APNs drops a token that was made for the other environment.",
                "Store one token and environment for each install, replace both on every registration, and choose the host for each push."
            )
        case .d1:
            RuleText(
                "Unless the connection has a client certificate, `authorization` is `bearer` and an ES256 JWT under the APNs key. Its signature may be raw or DER, in either base64 alphabet, padded or not. Its `kid` is the key's ID, `iss` the team ID, and `iat` in seconds, as a number or a string of digits, and less than an hour old. `apns-topic` is the bundle ID.",
                "APNs refuses any other push.",
                "Sign with the APNs key, and take each claim from the settings.")
        case .d2:
            RuleText(
                "A push is JSON of 4,096 bytes or less, with the published `kind` and `payload` at its top level. Account kinds are `background` pushes of priority 5 with `\"aps\": {\"content-available\": 1}`; the rest are `alert` pushes with an `aps.alert`. A payload that is too long for that is refused, or made to fit.",
                "iOS drops or misreads a push of another form.",
                "Choose the headers and `aps` by kind, and copy the payload once, unchanged.")
        case .d3:
            RuleText(
                "A JWT is reused, and is not renewed on one connection within 20 minutes. Each of several workers may have its own.",
                "Apple throttles a provider that renews its token more often.",
                "Cache the JWT for 20 to 60 minutes.")
        case .d4:
            RuleText(
                "From one second after a 410, that environment and token get nothing, until an install registers them again with its addresses.",
                "Apple asks providers to stop sending to dead tokens.",
                "Mark the pair on a 410 only, and clear the mark when it is registered.")
        case .d5:
            RuleText(
                "An APNs error for one recipient does not stop the others, or fail the publish.",
                "One uninstalled app would silence a whole game.",
                "Handle each recipient's error by itself.")
        case .d6:
            RuleText(
                "A token that is not hex, or a malformed payload, is refused, and appears in no APNs request.",
                "The token becomes part of a URL that carries the provider's credentials.",
                "Match both against their patterns, from start to end.")
        case .d7:
            RuleText(
                "APNs would accept each optional header of a push: its ID, type, priority, expiration and collapse ID.",
                "APNs answers 400 to the whole push, and the device gets nothing.",
                "Send apns-id as a UUID, the priority as 10, 5 or 1, the expiration in whole seconds, and a collapse ID of 64 bytes at most."
            )
        case .d8:
            RuleText(
                "Delivery goes on after APNs closes a connection, sends GOAWAY, or leaves one push unanswered. The push in flight may be lost, or sent again.",
                "APNs does each of these in the ordinary course of things, and the server would then be silent until it is restarted.",
                "Replace a connection that has ended, and give each push a time-out of its own."
            )
        case .d9:
            RuleText(
                "An error that is about the topic, the JWT or the payload silences no token. A 410 silences no other token, and none that was registered since its push was sent.",
                "One mistake in the server's settings would cut off devices for good.",
                "Drop a token only on a 410 or BadDeviceToken, by its own value, and only if it was registered before the push."
            )
        case .d10:
            RuleText(
                "Connections to APNs are reused or closed, and do not pile up with the number of pushes.",
                "The server runs out of descriptors, and Apple may take the connections for an attack.",
                "Keep one client for each host, and use it for every push.")
        case .d12:
            RuleText(
                "A background push states priority 5.",
                "A missing priority means 10, which Apple calls an error for a background push.",
                "Send apns-priority: 5 with every background push.")
        case .d11:
            RuleText(
                "After `ExpiredProviderToken` for a JWT that is over a second old, that worker's next JWT has a new `iat`. After a 429 or a 5xx, the token gets its next push.",
                "Pushes are lost until the JWT is renewed by the clock, or the back-off ends. Apple allows both, and mainstream clients do so.",
                "Make a new JWT on ExpiredProviderToken, and back off for the one push that failed.")
        case .r1:
            RuleText(
                "A room keeps its first secret, even in a race. That secret is accepted again; any other gets 409 and changes nothing. A room and a game never share a secret, even under one identifier.",
                "Whoever can replace the secret owns the room.",
                "Insert only if absent, then compare the whole stored secret and answer 409.")
        case .r2:
            RuleText(
                "A room that is not registered refuses every connect, and a connect never registers it.",
                "Otherwise the first caller defines the room.",
                "Refuse when no secret is stored, and never fall back to a default.")
        case .r3:
            RuleText(
                "All five signed values are present, and the signature is right in full for them and the stored secret.",
                "The signature is the room's only lock.",
                "Require every value, and compare the whole MAC, length too, in constant time.")
        case .r4:
            RuleText(
                "A secret in a URL is never used: not as the key, not as a credential, not to register.",
                "A caller who picks the key can sign anything, and URLs end up in logs.",
                "Verify with the stored secret, and ignore any in the URL.")
        case .r5:
            RuleText(
                "A connect's timestamp is decimal Unix seconds, and fresh.",
                "A URL without an expiry opens the room for ever.",
                "Require digits only, then require |now - timestamp| <= the window.")
        case .r6:
            RuleText(
                "In a room a nonce opens one socket: in a race, after that socket has closed, and after the room is registered again. It stays spent while the timestamp that came with it is fresh.",
                "Otherwise anyone who sees a URL can join.",
                "Record the nonce by room, before the upgrade, until its own timestamp plus the window.")
        case .r7:
            RuleText(
                "A connect with a wrong signature does not spend its nonce.",
                "Otherwise a stranger can burn nonces and fill the table.",
                "Verify the signature before recording the nonce.")
        case .r8:
            RuleText(
                "A room secret must be 32 bytes, and not one byte repeated.",
                "A failed random generator yields a secret that anyone can guess.",
                "Decode the secret, then check its length and that its bytes differ.")
        case .r10:
            RuleText(
                "Where a message names its author and the connect proves one, no message is relayed under another's name.",
                "Any member could otherwise speak for any other.",
                "Write the connect's author into each message before relaying it.")
        case .r9:
            RuleText(
                "A message never reaches another room, or a caller who was refused.",
                "It would leak a private game.",
                "Keep sockets by the whole roomID, and add one only after it is verified.")
        case .l1:
            RuleText(
                "Text and binary messages of up to 64 KiB, whole or in fragments, reach all other sockets of the room unchanged and in order, and never their sender. Sockets that share an authorID or deviceID are still separate peers.",
                "Players' boards drift apart when moves are lost or changed.",
                "Relay whole messages with their type, and tell peers apart by socket.")
        case .l2:
            RuleText(
                "The text `ping` is answered with the text `pong`, to its sender only, and is not relayed.",
                "Clients use it to keep the socket alive.",
                "Answer exactly that text, and relay everything else.")
        case .l3:
            RuleText(
                "Delivery goes on when a peer vanishes or misbehaves.",
                "Phones lose their connections all the time.",
                "Handle each socket's errors by itself, and never wait for one peer.")
        case .l4:
            RuleText(
                "RFC 6455 is kept: a correct `Sec-WebSocket-Accept`, a pong for a ping frame, and a close for an unmasked frame, a reserved opcode or invalid UTF-8. A message of more than 64 KiB closes its sender and is not relayed. Only a valid opening handshake is upgraded, and a strict client accepts the server's own 101 and frames.",
                "A bad frame that is relayed disconnects everyone else.",
                "Use a maintained WebSocket library, with a 65,536-byte message limit.")
        case .l5:
            RuleText(
                "A room may be forgotten, and registered anew, after the idle time without a socket, registration or connect; never while a socket is open. Its spent nonces stay spent. R1 and T1 give way to this rule.",
                "A room that is forgotten while in use can be claimed by a stranger.",
                "Count open sockets as activity, and store nonces apart from their room.")
        case .t1:
            RuleText(
                "Acknowledged keys, counters, secrets, registrations and deletions outlive a killed process.",
                "After a deploy, devices are locked out and rooms can be claimed.",
                "Commit to storage before answering.")
        case .t2:
            RuleText(
                "Spent challenges and nonces stay spent after a restart.",
                "Each restart would open a window for replays.",
                "Store them with the rest of the state.")
        case .m1:
            RuleText(
                "The MAC is right in full for the whole message. A missing or empty MAC, an array in its place, and a nonce with `|` in it are refused.",
                "Otherwise messages can be forged or extended without the key.",
                "Require a string, MAC every byte, and compare with a constant-time function that checks the length.")
        case .m2:
            RuleText(
                "Every UTF-8 message of up to 1,000 bytes is accepted, with non-ASCII text, `&`, `+`, `%` or NUL in it.",
                "Honest messages are lost otherwise.",
                "Percent-decode once, and treat the result as bytes.")
        case .m3:
            RuleText(
                "Where the scheme has a nonce, each works once.",
                "Otherwise a recorded message can be sent again.",
                "Insert the nonce under a unique key, after the MAC is verified, and keep it.")
        case .m4:
            RuleText(
                "A message whose MAC is wrong leaves its nonce unspent.",
                "Otherwise whoever can guess or see a nonce can block the genuine message.",
                "Verify the MAC first, and store the nonce only after that.")
        case .m5:
            RuleText(
                "A timestamp that a MAC covers is a number, and fresh.",
                "Otherwise a request that was captured and held back stays good.",
                "Require digits only, and then |now - timestamp| <= the window.")
        case .c1:
            RuleText(
                "A pinning client sends nothing unless the server's chain validates, now, to the pinned CA alone.",
                "Otherwise anyone on the path can pose as the server.",
                "Make the pinned CA the only anchor, and let the TLS library validate the chain.")
        case .c2:
            RuleText(
                "A pinning client accepts every valid chain under the pinned CA.",
                "Otherwise renewing the server's certificate locks the app out.",
                "Pin the CA as an anchor; do not compare it with the leaf or the leaf's issuer.")
        case .c3:
            RuleText(
                "A client that checks names sends nothing to a server whose certificate names another host.",
                "Otherwise any server under the CA can pose as any other.",
                "Leave the library's host name check on.")
        }
    }
}
