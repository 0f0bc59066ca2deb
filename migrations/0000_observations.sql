CREATE TABLE `observations` (
	`generation` text NOT NULL,
	`seq` integer NOT NULL,
	`run_id` text NOT NULL,
	`at` integer NOT NULL,
	`caller` text,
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
CREATE INDEX `by_age` ON `observations` (`at`);