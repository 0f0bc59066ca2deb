CREATE TABLE `observations` (
	`generation` text NOT NULL,
	`seq` integer NOT NULL,
	`run_id` text NOT NULL,
	`at` integer NOT NULL,
	`caller` text,
	`caller_word` text GENERATED ALWAYS AS (substr(caller, 1, instr(caller || ' ', ' ') - 1)) VIRTUAL,
	`scenario` text NOT NULL,
	`http_method` text NOT NULL,
	`method` text,
	`name` text,
	`rpc_id` text,
	`revision` text,
	`phase` text NOT NULL,
	`category` text NOT NULL,
	`headers` text NOT NULL,
	`params` text,
	`status` integer,
	`outcome` text NOT NULL,
	`error_code` real,
	`faults` text NOT NULL,
	`duration_ms` integer,
	`cancelled` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `by_account` ON `observations` (`generation`,`seq`);--> statement-breakpoint
CREATE INDEX `by_run` ON `observations` (`generation`,`run_id`,`seq`);--> statement-breakpoint
CREATE INDEX `by_caller` ON `observations` (`generation`,`caller_word`,`seq`);--> statement-breakpoint
CREATE INDEX `by_time` ON `observations` (`generation`,`at`,`seq`);--> statement-breakpoint
CREATE INDEX `by_category` ON `observations` (`generation`,`category`,`seq`) WHERE category != 'tools';--> statement-breakpoint
CREATE INDEX `by_phase` ON `observations` (`generation`,`phase`,`seq`) WHERE phase != 'tool_execution';--> statement-breakpoint
CREATE INDEX `by_method` ON `observations` (`generation`,`method`,`seq`) WHERE method != 'tools/call';--> statement-breakpoint
CREATE INDEX `by_outcome` ON `observations` (`generation`,`outcome`,`seq`) WHERE outcome != 'result';--> statement-breakpoint
CREATE INDEX `by_age` ON `observations` (`at`);