extension Profile {
    /// The protocol's own wire, in the format that users write. It is code so that it travels with the binary.
    package static let protocolText = #"""
        {
          version: 1,
          attestation: { clientData: "${challenge}" },
          assertion: {
            clientData: "push-request-v1\n${method}\n${path}\n${base64url(sha256(body))}\n\
        ${timestamp}\n${nonce}\n${deviceID}\n${base64(keyID)}",
            headers: {
              "X-Device-ID": "${deviceID}",
              "X-Key-ID": "${base64(keyID)}",
              "X-Timestamp": "${timestamp}",
              "X-Nonce": "${nonce}",
              "X-Body-SHA256": "${base64url(sha256(body))}",
              "X-Assertion": "${base64(assertion)}",
            },
          },
          values: {
            entries: { $each: { address: "${address}", credID: "${credID}" } },
            gameText: "${base64url(sha256(body))}|${timestamp}|${nonce}",
            roomText: "${roomID}|${authorID}|${deviceID}|${timestamp}|${nonce}",
          },
          operations: {
            challenge: {
              path: "/attest/challenge",
              query: { deviceID: "${deviceID}" },
              capture: { challenge: "${json('challenge')}" },
            },
            enrol: {
              path: "/attest/register",
              body: {
                deviceID: "${deviceID}",
                keyID: "${base64(keyID)}",
                challenge: "${challenge}",
                attestation: "${base64(attestation)}",
              },
            },
            registerGame: { path: "/games/${url(credID)}/register", body: { secret: "${base64url(secret)}" } },
            register: {
              path: "/register",
              body: { token: "${token}", environment: "${environment}", addresses: "${entries}" },
            },
            unregister: { method: "DELETE", path: "/register", body: { addresses: "${entries}" } },
            publish: {
              path: "/publish",
              headers: { "X-Game-Signature": "${base64url(hmac(secret, gameText))}" },
              body: { credID: "${credID}", kind: "${kind}", addresses: { $each: "${address}" }, payload: "${payload}" },
              capture: { recipients: "${json('recipients')}" },
            },
            registerRoom: { path: "/rooms/${url(roomID)}/register", body: { secret: "${base64url(secret)}" } },
            connect: {
              path: "/rooms/${url(roomID)}/socket",
              query: {
                authorID: "${authorID}",
                deviceID: "${deviceID}",
                timestamp: "${timestamp}",
                nonce: "${nonce}",
                signature: "${base64url(hmac(secret, roomText))}",
              },
            },
            message: {
              path: "/message",
              query: { msg: "${text}", nonce: "${nonce}", hmac: "${hex(hmac(key, concat(nonce, '|', text)))}" },
            },
          },
        }
        """#
}
