import AttestCoding
import AttestCrypto
import AttestMint
import AttestSystem

/// The contents of `Vectors/`.
package enum VectorFiles {
    package static func all() throws -> [(name: String, content: Bytes)] {
        func file(_ kind: String, _ entries: JSON) -> (String, Bytes) {
            ("\(kind).json", (["version": JSON(Vector.version), "kind": .string(kind)] as JSON).adding(entries).pretty)
        }
        let minted = try Vector.Kind.allCases.map {
            file($0.rawValue, ["vectors": .array(try VectorMaker.golden.vectors(of: $0).map(\.json))])
        }
        return minted + [
            file("tls", ["vectors": .array(tls)]), file("cas", ["certificates": .array(authorities)]),
            ("schema.json", schema.pretty), ("README.md", readme.bytes),
        ]
    }

    package static func file(named name: String, in folder: String) -> OutputFile {
        OutputFile("\(folder)/\(name)", kind: "file of vectors") { content in
            guard let json = try? JSON(parsing: content) else { return content.starts(with: "# Golden vectors".utf8) }
            return json["title"] == schema["title"]
                || (json["version"] != nil && json["kind"]?.string == name.cut(at: ".").head)
        }
    }

    private static var authorities: [JSON] {
        let golden = TestAuthority.golden
        let listed: [(String, String, Credential)] = [
            ("root", "Stands in for Apple's App Attestation Root CA.", golden.root),
            ("intermediate", "Signs the valid leaves.", golden.intermediate),
            ("receipt-root", "Stands in for Apple Root CA - G3.", golden.receiptChain[2]),
            ("receipt-intermediate", "Signs the receipt signer.", golden.receiptChain[1]),
            ("receipt-signer", "Signs the valid receipts.", golden.receiptChain[0]),
            ("impostor-root", "Has the root's name, and another key.", golden.impostor.root),
            (
                "decoy-root",
                "Plays a system root in the system-root vectors. Name it in SSL_CERT_FILE for the test process alone.",
                golden.decoy.root
            ),
            ("tls-root", "The CA that the TLS vectors pin.", TLSAuthority(golden).root),
        ]
        return listed.map {
            [
                "id": .string("ca/" + $0), "sentence": .string($1), "sha256": .string(sha256($2.certificate).hex),
                "pem": .string($2.pem),
            ]
        }
    }

    private static var tls: [JSON] {
        let authority = TLSAuthority(.golden)
        return PinningCase.all.map { pinning in
            let (check, chain) = (pinning.check, authority.serve(pinning.chain, at: VectorMaker.goldenTime))
            let request: JSON = [
                "now": .string(CivilTime(VectorMaker.goldenTime).iso8601), "host": "localhost",
                "pinnedPEM": .string(authority.root.pem),
                "chainPEM": JSON(chain.certificates.map { PEM.encode($0) }), "keyPEM": .string(chain.key.pem),
            ]
            return [
                "id": .string(check.id), "sentence": .string(check.sentence), "rule": .string(check.rule.id),
                "level": .string(check.rule.level.rawValue),
                "verdict": pinning.isAccepted(checkingName: true) ? "accept" : "refuse",
                "verdictWithoutNameCheck": pinning.isAccepted(checkingName: false) ? "accept" : "refuse",
                "reason": pinning.reason.map(JSON.string),
                "twin": pinning.reason == nil ? nil : .string(PinningCase.all[0].check.id), "request": request,
            ]
        }
    }

    private static var schema: JSON {
        let text: JSON = ["type": "string"]
        let verdict: JSON = ["enum": ["accept", "refuse"]]
        func when(_ key: String, is value: String, require keys: String) -> JSON {
            [
                "if": ["properties": [key: ["const": .string(value)]], "required": [.string(key)]],
                "then": ["required": JSON(keys.split(separator: " ").map(String.init))],
            ]
        }
        let binary = [
            "keyID", "challenge", "clientData", "clientDataHash", "attestation", "assertion", "receipt", "publicKey",
        ].map { JSON.Member($0, ["type": "string", "pattern": "^[A-Za-z0-9+/]*={0,2}$"]) }
        let request: JSON = [
            "type": "object",
            "properties": JSON.object(binary).adding([
                "op": ["enum": ["attestation", "assertion", "receipt"]],
                "previousCounter": ["type": "integer", "minimum": 0, "maximum": 4_294_967_295],
            ]),
            "allOf": [
                when(
                    "op", is: "attestation",
                    require: "id appID environment rootPEM now keyID challenge clientDataHash attestation"),
                when(
                    "op", is: "assertion",
                    require:
                        "id appID publicKey publicKeyPEM previousCounter challenge clientData clientDataHash assertion"),
                when("op", is: "receipt", require: "id appID receiptRootPEM now publicKey receipt"),
            ],
            "anyOf": [
                ["required": ["op"]], ["required": ["now", "method", "target"]],
                ["required": ["now", "host", "pinnedPEM", "chainPEM"]],
            ],
        ]
        let vector: JSON = [
            "type": "object", "required": ["id", "sentence", "rule", "level", "verdict", "request"],
            "properties": [
                "id": ["type": "string", "pattern": "^[a-z0-9-]+(/[a-z0-9-]+)+$"], "sentence": text,
                "rule": ["type": "string", "pattern": "^[A-Z][0-9]+$"],
                "level": ["enum": ["must", "should"]], "verdict": verdict, "verdictWithoutNameCheck": verdict,
                "reason": text, "twin": text, "request": request,
                "intermediates": ["type": "object", "additionalProperties": text],
                "recipe": ["type": "array", "items": ["type": "object", "required": ["do"]]],
            ],
            "allOf": [when("verdict", is: "refuse", require: "reason twin")],
        ]
        return [
            "$schema": "https://json-schema.org/draft/2020-12/schema", "title": "attestcheck golden vectors",
            "type": "object", "required": ["version", "kind"],
            "properties": [
                "version": ["const": JSON(Vector.version)],
                "kind": ["enum": JSON(Vector.Kind.allCases.map(\.rawValue) + ["tls", "cas"])],
                "vectors": ["type": "array", "items": vector],
                "certificates": [
                    "type": "array", "items": ["type": "object", "required": ["id", "sentence", "sha256", "pem"]],
                ],
            ],
            "oneOf": [["required": ["vectors"]], ["required": ["certificates"]]],
        ]
    }

    private static let readme = """
        # Golden vectors

        Fake App Attest objects, signed requests and TLS chains, valid and deliberately broken, each with the verdict that
        it deserves. They are plain JSON: testing against them needs no Swift.

        **Anyone can derive the keys behind these certificates.** They are for offline tests. No running server may trust them.

        ```python
        import base64, json

        for vector in json.load(open("attestations.json"))["vectors"]:
            request = vector["request"]
            accepted = my_verifier(
                attestation=base64.b64decode(request["attestation"]),
                key_id=base64.b64decode(request["keyID"]),
                client_data_hash=base64.b64decode(request["clientDataHash"]),
                app_id=request["appID"],
                environment=request["environment"],
                root_pem=request["rootPEM"],
            )
            assert accepted == (vector["verdict"] == "accept"), vector["id"]
        ```

        Make the valid vectors pass first: a verifier that refuses a broken vector's `twin` proves nothing by refusing it too.

        | File | `request` holds |
        |---|---|
        | `attestations.json`, `assertions.json` | a request of the library harness, with binary values in standard base64 |
        | `receipts.json` | a receipt, its root, and the App ID and key that it must name |
        | `policy.json` | objects for a verifier that limits validation categories and bundle versions, and compares the challenge in `clientData` |
        | `requests.json`, `publishes.json` | an HTTP request, with the `install` and the `storedSecret` that the server has |
        | `rooms.json`, `messages.json` | a URL in `target`, with the room's `storedSecret` (null if there is none) or the `key` |
        | `tls.json` | a server's chain and key, and the pinned CA. `verdictWithoutNameCheck` is for a client that skips the name |
        | `cas.json` | no vectors: the CAs' certificates |
        | `schema.json` | the JSON Schema of all these |

        | Field | Meaning |
        |---|---|
        | `version` | The format's version: 1. Fields and vectors may be added within it. |
        | `id` | Stable. `/2` is a further case of one check, and `/twin` a valid twin. |
        | `sentence`, `rule`, `level` | What is tested, and whether it is a `must` or a `should`. |
        | `verdict`, `reason` | `accept` or `refuse`. The reason is attestcheck's name for the first step that fails; yours may differ. |
        | `twin` | The ID of the valid vector that is the same but for the defect. |
        | `intermediates` | What the minter signed, with bytes in hex. Compare it with your own values to find the step where you diverge. In a broken vector it differs from what a verifier computes. |
        | `recipe` | The scenario that minted it. `attestcheck replay FILE URL` plays it against a live server. |

        Certificates are valid from 2020 to 2049, and the date cases are wrong at any time in between, so a library needs no
        clock. Only a receipt's age and a timestamp's freshness need `now`. An assertion's `clientData` is JSON whose
        `challenge` is `challengeText`; the field `challenge` is the same text in base64. An attestation's challenge may be any
        bytes, and has no `challengeText` where it is not text.

        `attestcheck vectors --out DIR` writes this folder, byte for byte.

        """
}
