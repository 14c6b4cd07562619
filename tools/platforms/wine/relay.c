// Stands in for espeak-ng.exe, as Wine has no voices and cannot pipe to a Linux program. It sends its arguments and its
// stdin to the port RELAY_PORT, each argument ended by a zero, and prints the answer.

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>
#include <winsock2.h>

int main(int count, char **arguments) {
    WSADATA sockets;
    WSAStartup(MAKEWORD(2, 2), &sockets);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(atoi(getenv("RELAY_PORT")))};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    SOCKET relay = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(relay, (struct sockaddr *)&address, sizeof address)) return 1;

    char bytes[4096];
    _setmode(0, _O_BINARY);
    _setmode(1, _O_BINARY);
    for (int at = 1; at < count; at++) send(relay, arguments[at], strlen(arguments[at]) + 1, 0);
    for (int length; (length = _read(0, bytes, sizeof bytes)) > 0;) send(relay, bytes, length, 0);
    shutdown(relay, SD_SEND);
    for (int length; (length = recv(relay, bytes, sizeof bytes, 0)) > 0;) _write(1, bytes, length);
    return 0;
}
