import { RpcError } from '../client/socket.ts';
import { LIMIT_EXCEEDED } from '../protocol/types.ts';
import { text } from './messages.ts';

/** The server's messages are in English, so an exceeded limit is also named in the page's language. */
export const formatError = (error: Error) =>
  error instanceof RpcError && error.code === LIMIT_EXCEEDED ? text.limitExceeded(error.message) : error.message;
